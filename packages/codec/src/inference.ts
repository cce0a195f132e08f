import type { Field, Fields, VariantField } from './field.js';

/** What decoding a layout or field gives: `Value<typeof Header>`. */
export type Value<F extends Field> = NonNullable<F['types']>['value'];

/** What encoding a layout or field takes. Whatever is left out is zero. */
export type Input<F extends Field> = NonNullable<F['types']>['input'];

/** What a view of a layout or field looks like. */
export type View<F extends Field> = NonNullable<F['types']>['view'];

/** The elements of an array, read and written in place. */
export interface ArrayView<Element> extends Iterable<Element> {
  /** Fixed by the declaration. */
  readonly length: number;
  /** Assigning a value that does not fit throws a `CodecError`. */
  [index: number]: Element;
}

/** Picks a type by a width: up to 32 bits, up to 64, or more. */
// biome-ignore format: tables of numbers
export type ByWidth<Bits extends number, UpTo32, UpTo64, Wider = never> =
  number extends Bits ? UpTo32 | UpTo64 | Wider
  : Bits extends 1|2|3|4|5|6|7|8|9|10|11|12|13|14|15|16|17|18|19|20|21|22|23|24|25|26|27|28|29|30|31|32 ? UpTo32
  : Bits extends 33|34|35|36|37|38|39|40|41|42|43|44|45|46|47|48|49|50|51|52|53|54|55|56|57|58|59|60|61|62|63|64 ? UpTo64
  : Wider;

/** The object type of a struct's fields, in one of their three forms. */
export type StructOf<F extends Fields, Form extends 'value' | 'input' | 'view'> = {
  [Name in keyof F as Form extends 'input'
    ? never
    : F[Name] extends { kind: 'variant' | (Form extends 'value' ? 'reserved' : never) }
      ? never
      : Name]: NonNullable<F[Name]['types']>[Form];
} & {
  [Name in keyof F as F[Name] extends { kind: 'variant' }
    ? never
    : Form extends 'input'
      ? Name
      : [Form, F[Name]] extends ['value', { kind: 'reserved' }]
        ? Name
        : never]?: NonNullable<F[Name]['types']>[Form];
} & VariantsOf<F, Form> extends infer Parts
  ? { -readonly [Name in keyof Parts]: Parts[Name] }
  : never;

/** For each variant of a struct, a union that pairs a value of the tag with its case. */
export type VariantsOf<F extends Fields, Form extends 'value' | 'input' | 'view'> = {
  // As parameters, the variants' unions infer to their intersection.
  [Name in keyof F]: F[Name] extends VariantField<infer Tag, infer Cases>
    ? (
        choice:
          | {
              [Key in keyof Cases]: Record<Tag, Key> &
                (Form extends 'input'
                  ? Partial<Record<Name, Input<Cases[Key]>>>
                  : Record<Name, NonNullable<Cases[Key]['types']>[Form]>);
            }[keyof Cases]
          | (Form extends 'input'
              ? Partial<Record<Tag, Exclude<Value<F[Tag]>, keyof Cases>> & Record<Name, Uint8Array>>
              : Record<Tag, Exclude<Value<F[Tag]>, keyof Cases>> & Record<Name, Uint8Array>),
      ) => void
    : never;
}[keyof F] extends (choice: infer Choices) => void
  ? Choices
  : never;
