export type { KeyTable } from './checks.js';
export {
  checkKeys,
  checkRange,
  describeUnknownKey,
  describeValue,
  nearestNames,
} from './checks.js';
export { ArgumentError, CodecError, IbkitError, LayoutError } from './errors.js';
export type {
  BytesOptions,
  Field,
  FieldKind,
  FieldOptions,
  Fields,
  FlagOptions,
  IntegerField,
  IntegerOptions,
  ReservedField,
  VariantField,
} from './field.js';
export {
  array,
  bytes,
  enumeration,
  flag,
  int,
  reserved,
  text,
  uint,
  variant,
} from './field.js';
export type {
  ArrayView,
  ByWidth,
  Input,
  StructOf,
  Value,
  VariantsOf,
  View,
} from './inference.js';
export type { Declaration, Layout } from './layout.js';
export { struct } from './layout.js';
export type { BitOrder, PlacedField, Span } from './placement.js';
export { printable } from './printable.js';
