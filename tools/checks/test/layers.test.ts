import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';

const PACKAGES = join(import.meta.dirname, '../../../packages');

/** A package may also import what its imports may. */
const MAY_IMPORT = {
  codec: [],
  prm: ['codec'],
  packet: ['codec'],
  mad: ['packet'],
  capture: ['codec'],
  dissect: ['prm', 'mad', 'capture'],
  fabric: ['mad'],
  sm: ['fabric'],
  hca: ['prm', 'fabric'],
  trainer: ['fabric'],
  bridge: ['hca'],
  inspector: ['dissect'],
  emulator: ['inspector', 'sm', 'trainer', 'bridge'],
};

/** These and `/node` entry points may use Node. The rest is the core, which runs in a browser too. */
const OUTSIDE_THE_CORE = ['bridge', 'inspector', 'emulator'];

// The core is compiled with no types of Node or the DOM, which keeps out the rest.
const CLOCK_OR_CHANCE = /\bDate\b|Math\.random|\bglobalThis(?:[.[]| as )/;
const IMPORT = /(?:^(?:import|export|\})[^'`\n]*?from |^import |\bimport\()'([^']+)'/gm;

const below = (name) => MAY_IMPORT[name].flatMap((lower) => [lower, ...below(lower)]);

function violations(name, file, source) {
  const inCore = !OUTSIDE_THE_CORE.includes(name) && !file.startsWith('src/node/');
  const allowed = (specifier) => {
    if (specifier.startsWith('.')) return !join(dirname(file), specifier).startsWith('..');
    if (!specifier.startsWith('@ibkit/')) return !inCore;
    return (
      below(name).includes(specifier.split('/')[1]) && !(inCore && specifier.endsWith('/node'))
    );
  };
  const imports = [...source.matchAll(IMPORT)].map(([, specifier]) => specifier);
  const impure = (inCore && source.match(CLOCK_OR_CHANCE)) || [];
  return [...imports.filter((specifier) => !allowed(specifier)), ...impure].map(
    (what) => `${file}: ${what}`,
  );
}

test.for(readdirSync(PACKAGES))('%s keeps to its layer', (name) => {
  const folder = join(PACKAGES, name);
  const { dependencies = {} } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  // A `/node` entry point may use libraries; the check of the sources keeps them out of the rest.
  const usesNode = existsSync(join(folder, 'src/node'));
  const declared = Object.keys(dependencies)
    .filter((dependency) => dependency.startsWith('@ibkit/') || !usesNode)
    .map((dependency) => `import '${dependency}';`);
  const sources = readdirSync(join(folder, 'src'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  expect([
    ...violations(name, 'package.json', declared.join('\n')),
    ...sources.flatMap((path) =>
      violations(name, relative(folder, path), readFileSync(path, 'utf8')),
    ),
  ]).toEqual([]);
  expect(
    ['README.md', `api/${name}.api.md`].filter((file) => !existsSync(join(folder, file))),
  ).toEqual([]);
});

test.for([
  "import { Adapter } from '@ibkit/hca';",
  "export * from '../../hca/src/index.js';",
  "const fs = await import('node:fs');",
  "import {\n  Adapter,\n} from '@ibkit/hca';",
  "import 'node:fs';",
  'const { performance } = globalThis as Host;',
  'const jitter = Math.random();',
])('the check catches %s in sm', (source) => {
  expect(violations('sm', 'src/sweep.ts', source)).toHaveLength(1);
});
