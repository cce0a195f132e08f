import type { PlacedField, Plan } from '../fields/placement.js';

/** Reads and writes one field or struct. `at` is where its layout starts; bounds are not checked. */
export interface Coder {
  read(bytes: Uint8Array, at: number): unknown;
  /** `tagValue` is the value of the field that chooses a variant's case. */
  fits(value: unknown, tagValue?: unknown): boolean;
  /** Takes a value that fits, or `undefined` for the default. */
  write(bytes: Uint8Array, at: number, value: unknown): void;
}

export type Reader = (bytes: Uint8Array, at?: number) => unknown;
export type Setter = (bytes: Uint8Array, at: number, value: unknown) => void;
export type Encoder = (value: unknown, bytes?: Uint8Array, at?: number) => Uint8Array;

/** A way to turn layouts into functions. There are two, which give identical results. */
export interface Engine {
  scalarCoder(placed: PlacedField): Coder;
  structCoder(plan: Plan): Coder;
  decoder(plan: Plan): Reader;
  encoder(plan: Plan): Encoder;
  /** One for each field, in order. */
  getters(plan: Plan): Reader[];
  setters(plan: Plan): Setter[];
  /** Makes the accessor for one property of a view. */
  viewProperty(read: Coder['read'], set: Setter): PropertyDescriptor;
  /** A new class, whose prototype is to get such accessors. Its objects have `mark` at `VIEW_KEY`. */
  viewClass(mark: object): ViewClass;
  viewer(plan: Plan, View: ViewClass): Reader;
}

export type ViewClass = new (bytes: Uint8Array, at: number) => ViewState;

/** Where a view keeps its buffer and offset, out of the way of field names. */
export const BYTES: unique symbol = Symbol('bytes');
export const AT: unique symbol = Symbol('at');

export interface ViewState {
  [BYTES]: Uint8Array;
  [AT]: number;
}
