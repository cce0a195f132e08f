import type { BitOrder } from '@ibkit/codec';

/** A field, as the call to the codec that makes it. */
export type Shape =
  | { readonly kind: 'uint' | 'reserved'; readonly bits: number }
  | { readonly kind: 'bytes'; readonly length: number }
  | { readonly kind: 'array'; readonly element: Shape; readonly count: number }
  | { readonly kind: 'struct'; readonly table: Table };

/** One field of a table. Its name is an identifier, and unique there. */
export interface Entry {
  readonly name: string;
  readonly shape: Shape;
  readonly doc: string | undefined;
}

/** A layout as plain data, from which both the run-time layout and its TypeScript are made. */
export interface Table {
  /** Identifiers, joined by dots. */
  readonly name: string;
  readonly size: number;
  readonly bitOrder: BitOrder;
  readonly doc: string | undefined;
  readonly entries: readonly Entry[];
  /** How many values it decodes to, nested ones included. */
  readonly values: number;
}

export function countValues(shape: Shape): number {
  if (shape.kind === 'array') return 1 + shape.count * countValues(shape.element);
  return shape.kind === 'struct' ? 1 + shape.table.values : 1;
}

/** A run of bits with no parts. Only one that is `aligned` can be bytes. */
export function rawShape(bits: number, aligned: boolean): Shape {
  if (bits > 0 && bits <= 64) return { kind: 'uint', bits };
  if (aligned) return { kind: 'bytes', length: bits / 8 };
  const width = [8, 4, 2, 1].find((candidate) => bits % candidate === 0)!;
  return { kind: 'array', element: { kind: 'uint', bits: width }, count: bits / width };
}
