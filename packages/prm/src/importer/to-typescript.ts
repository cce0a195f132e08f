import { printable } from '@ibkit/codec';
import { Names } from './names.js';
import type { Shape, Table } from './tables.js';

/** What a module cannot declare, whether it ends up as ESM or as CommonJS, and what it imports. */
const TAKEN = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval
  export extends false finally for function if implements import in instanceof interface let new
  null package private protected public return static super switch this throw true try typeof var
  void while with yield undefined globalThis Object exports module require __esModule __proto__
  array bytes reserved struct uint`.split(/\s+/),
);

/** Free text enters the code in no other way, and never as a comment. */
function literal(text: string): string {
  return `'${printable(text).replace(/['\\]/g, '\\$&')}'`;
}

export function toTypeScript(tables: readonly Table[]): string {
  const names = new Names((name) => TAKEN.has(name));
  // The header's own names choose before those made up for its inner structs.
  const ownFirst = tables.toSorted((a, b) => +a.name.includes('.') - +b.name.includes('.'));
  const identifiers = new Map(
    ownFirst.map((table) => [table, names.claim(table.name.replaceAll('.', '_'))]),
  );
  const imports = new Set(['struct']);

  function expression(shape: Shape, doc?: string): string {
    if (shape.kind === 'struct') return identifiers.get(shape.table)!;
    imports.add(shape.kind);
    const options = doc === undefined ? '' : `, { doc: ${literal(doc)} }`;
    if (shape.kind === 'array') {
      return `array(${expression(shape.element)}, ${shape.count}${options})`;
    }
    return `${shape.kind}(${shape.kind === 'bytes' ? shape.length : shape.bits}${options})`;
  }

  const declarations = tables.map((table) =>
    [
      `export const ${identifiers.get(table)} = struct({`,
      `  name: ${literal(table.name)},`,
      `  size: ${table.size},`,
      ...(table.bitOrder === 'msb' ? [] : [`  bitOrder: ${literal(table.bitOrder)},`]),
      ...(table.doc ? [`  doc: ${literal(table.doc)},`] : []),
      '  fields: {',
      ...table.entries.map(({ name, shape, doc }) => `    ${name}: ${expression(shape, doc)},`),
      '  },',
      '});\n',
    ].join('\n'),
  );
  const head = `import { ${[...imports].sort().join(', ')} } from '@ibkit/codec';\n`;
  return [head, ...declarations].join('\n');
}
