// The import graph of a package's source, and what can be wrong with it.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

const IMPORT = /(?:^(?:import|export|\})[^'`\n]*?from |^import |\bimport\()'([^']+)'/gm;

/** Type imports and dynamic ones too. */
export function importsOf(source: string): string[] {
  return Array.from(source.matchAll(IMPORT), ([, specifier]) => specifier);
}

/** The text of each file under `folder`, by its path from there. */
export function sourcesIn(folder: string): Map<string, string> {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return new Map(paths.map((path) => [relative(folder, path), readFileSync(path, 'utf8')]));
}

/** For each module, the modules of its own package that it imports. Neither has an extension. */
export function graphOf(sources: Map<string, string>): Map<string, string[]> {
  const bare = (path: string): string => path.replace(/\.[jt]sx?$/, '');
  return new Map(
    [...sources]
      .filter(([path]) => /\.tsx?$/.test(path))
      .map(([path, source]) => [
        bare(path),
        importsOf(source)
          .filter((specifier) => specifier.startsWith('.'))
          .map((specifier) => bare(join(dirname(path), specifier))),
      ]),
  );
}

/** A cycle for each import that closes one, as `a > b > a`. */
export function cyclesIn(graph: Map<string, string[]>): string[] {
  const [cycles, done]: [string[], Set<string>] = [[], new Set()];
  const visit = (module: string, path: string[]): void => {
    if (path.includes(module))
      cycles.push([...path.slice(path.indexOf(module)), module].join(' > '));
    if (path.includes(module) || done.has(module)) return;
    for (const next of new Set(graph.get(module))) visit(next, [...path, module]);
    done.add(module);
  };
  for (const module of graph.keys()) visit(module, []);
  return cycles;
}

/**
 * The imports that go against `order`, such as `a | b < c`: a folder imports only from those on its
 * left, and `|` parts folders that do not import each other. `*` stands for the files that lie in no
 * folder and are not named. `index` may import anything, and nothing imports it.
 */
export function againstOrder(graph: Map<string, string[]>, order: string): string[] {
  const ranks = new Map(
    order
      .split('<')
      .flatMap((names, rank) => names.split('|').map((name) => [name.trim(), rank] as const)),
  ).set('index', Infinity);
  const partOf = (module: string): string => {
    const [first, ...rest] = module.split('/');
    return rest.length > 0 || ranks.has(first) ? first : '*';
  };
  return [...graph].flatMap(([module, imports]) => {
    const part = partOf(module);
    if (!ranks.has(part)) return `${module} has no place in the order`;
    return imports
      .filter((other) => graph.has(other) && partOf(other) !== part)
      .filter((other) => !(ranks.get(partOf(other)) < ranks.get(part)))
      .map((other) => `${module} imports ${other}`);
  });
}
