import { array, bytes, type Field, type Layout, reserved, struct, uint } from '@ibkit/codec';
import type { Shape, Table } from './tables.js';

export function toLayouts(tables: readonly Table[]): Layout[] {
  const layouts = new Map<Table, Layout>();

  function fieldOf(shape: Shape, doc?: string): Field {
    const options = doc === undefined ? {} : { doc };
    switch (shape.kind) {
      case 'uint':
        return uint(shape.bits, options);
      case 'reserved':
        return reserved(shape.bits);
      case 'bytes':
        return bytes(shape.length, options);
      case 'array':
        return array(fieldOf(shape.element), shape.count, options);
      case 'struct':
        return layouts.get(shape.table)!;
    }
  }

  for (const table of tables) {
    const { name, size, bitOrder, doc, entries } = table;
    const fields = Object.fromEntries(
      entries.map((entry) => [entry.name, fieldOf(entry.shape, entry.doc)]),
    );
    layouts.set(table, struct({ name, size, bitOrder, fields, ...(doc && { doc }) }));
  }
  return [...layouts.values()];
}
