// Reads the classes and interfaces of the built package from its declaration files.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const DIST = join(import.meta.dirname, '../dist');
const DOC = String.raw`(?:/\*\*((?:(?!\*/).)*)\*/\s*)?`;
const CLASS = new RegExp(
  String.raw`${DOC}export declare (abstract )?class (\w+)(?: extends (\w+)\S*)? \{\n(.*?)^\}`,
  'gms',
);
const METHOD = new RegExp(
  String.raw`^    ${DOC}(static )?(?:abstract )?(constructor|[A-Z]\w*)(?:<[^(\n]*>)?\(([^\n]*)\)(?:: ([^\n]*))?;$`,
  'gms',
);
const PROPERTY = /^ {4}\/\*\* (.*) \*\/\n {4}([A-Z]\w*): \w+;$/gm;

// A build leaves the declarations of sources that are gone.
const sources = readdirSync(join(DIST, '../src'), { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .sort()
  .map((name) => readFileSync(join(DIST, name.replace(/ts$/, 'd.ts')), 'utf8'));

const prose = (comment = '') => comment.replace(/\s*\n\s*\*? ?/g, ' ').trim();

/** The types that depend on a property's name become plain words. */
const plain = (types = '') =>
  types
    .replace(/Settable<.*>/, 'value')
    .replace(/this\['properties'\]\[Name\]/, 'value')
    .replace(/keyof this\['properties'\] & string|\bName\b/, 'string')
    .replaceAll('readonly ', '');

const found = new Map();
for (const [, doc, abstract, name, base, body] of sources.flatMap((text) => [
  ...text.matchAll(CLASS),
])) {
  const methods = Array.from(
    body.matchAll(METHOD),
    ([, comment, isStatic, method, parameters, returns]) => ({
      name: method,
      isStatic: Boolean(isStatic),
      parameters: plain(parameters),
      returns: plain(returns),
      doc: prose(comment),
    }),
  );
  // The buffer with files extends the one without, under the same name.
  if (found.has(name)) found.get(name).methods.push(...methods);
  else found.set(name, { name, base, isAbstract: Boolean(abstract), doc: prose(doc), methods });
}

export const DECLARED = [...found.values()].filter(
  ({ name }) => name.startsWith('IGC') || name === 'Deletable',
);

/** Whether a class has a method of this name from one that it extends. */
export function inherits({ base }, method) {
  const parent = found.get(base);
  return (
    !!parent && (parent.methods.some(({ name }) => name === method) || inherits(parent, method))
  );
}

export const PROPERTY_DOCS = new Map(
  sources.flatMap((text) => Array.from(text.matchAll(PROPERTY), ([, doc, name]) => [name, doc])),
);

export const CONSTANT_DOCS = new Map(
  sources.flatMap((text) =>
    Array.from(
      text.matchAll(/^\/\*\* (.*) \*\/\nexport declare const (\w+)/gm),
      ([, doc, name]) => [name, doc],
    ),
  ),
);

const MADE_BY_THE_TRAINER = ['IGCGeneratorInfo'];

/** Its parameters, if a script can make one. */
export function constructorOf({ name, isAbstract, methods }) {
  if (isAbstract || MADE_BY_THE_TRAINER.includes(name)) return undefined;
  return methods.find((method) => method.name === 'constructor') ?? { parameters: '', doc: '' };
}
