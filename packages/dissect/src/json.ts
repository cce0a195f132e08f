import type { Field, Layout } from '@ibkit/codec';
import type { Layer } from '@ibkit/packet';

/** What `JSON.stringify` takes as it is. */
export type Json = string | number | boolean | null | Json[] | JsonObject;

/** An object of such values. */
export interface JsonObject {
  [key: string]: Json;
}

type Members = Record<string, unknown>;
type Converter = (value: unknown) => Json;
/** Adds a field's keys to its struct's object. */
type Adder = (members: Members, json: JsonObject) => void;

const HEX_BYTES = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));
const structConverters = new WeakMap<Field, Converter>();

/**
 * A layout's fields as JSON. Up to 32 bits, flags and enumerations included, is a number; anything
 * wider is a `0x` string. A value's name is under `<field>Name`, its words under `<field>Text`. Of a
 * short buffer it has the fields that are whole.
 */
export function jsonOf(layout: Layout, bytes: Uint8Array, at = 0): JsonObject {
  const isWhole = at + layout.size <= bytes.length;
  const members = isWhole ? layout.decode(bytes, at) : wholeFields(layout, bytes.subarray(at));
  return converterOf(layout)(members) as JsonObject;
}

/** Adds each layer under its name. A name that repeats has its first there, and all in `<name>List`. */
export function addLayers(
  json: JsonObject,
  layers: readonly Layer[],
  bytes: Uint8Array,
): JsonObject {
  for (const { name, layout, offset } of layers) {
    const fields = jsonOf(layout, bytes, offset);
    if (json[name] === undefined) {
      json[name] = fields;
    } else {
      json[`${name}List`] ??= [json[name]];
      (json[`${name}List`] as Json[]).push(fields);
    }
  }
  return json;
}

function wholeFields(layout: Layout, start: Uint8Array): Members {
  const padded = new Uint8Array(layout.size);
  padded.set(start);
  const members: Members = layout.decode(padded);
  for (const { name, spans } of layout.fields) {
    if (spans.some((span) => span.start + span.bits > 8 * start.length)) members[name] = undefined;
  }
  return members;
}

function hexOf(bytes: Uint8Array): string {
  let text = '0x';
  for (const byte of bytes) text += HEX_BYTES[byte];
  return text;
}

function converterOf(field: Field): Converter {
  if (field.kind === 'struct') return structConverter(field as Layout);
  if (field.kind === 'array') {
    const element = converterOf(field.element!);
    return (values) => (values as unknown[]).map(element);
  }
  const digits = Math.ceil(field.bits / 4);
  return (value) => {
    if (typeof value === 'number') return value;
    if (typeof value === 'boolean') return value ? 1 : 0;
    if (typeof value === 'string') return field.kind === 'enum' ? field.names![value]! : value;
    if (typeof value !== 'bigint') return hexOf(value as Uint8Array);
    return `0x${BigInt.asUintN(field.bits, value).toString(16).padStart(digits, '0')}`;
  };
}

function structConverter(layout: Layout): Converter {
  let converter = structConverters.get(layout);
  if (!converter) {
    const adders = layout.fields.map(({ name, field }) => adderOf(name, field, layout));
    converter = (members) => {
      const json: JsonObject = {};
      for (const add of adders) add(members as Members, json);
      return json;
    };
    structConverters.set(layout, converter);
  }
  return converter;
}

function adderOf(name: string, field: Field, layout: Layout): Adder {
  if (field.kind === 'variant') {
    const raw = converterOf(field);
    const cases = new Map(Object.entries(field.cases!).map(([key, of]) => [key, converterOf(of)]));
    return (members, json) => {
      if (members[name] === undefined || members[field.tag!] === undefined) return;
      json[name] = (cases.get(String(members[field.tag!])) ?? raw)(members[name]);
    };
  }
  const convert = converterOf(field);
  const freeKey = (suffix: string): string | undefined =>
    layout.fields.some((other) => other.name === name + suffix) ? undefined : name + suffix;
  const nameKey = field.names && freeKey('Name');
  const textKey = field.format && freeKey('Text');
  const named = Object.entries(field.names ?? {}).reverse();
  const names = new Map<Json, string>(named.map(([word, number]) => [number, word]));
  return (members, json) => {
    const value = members[name];
    if (value === undefined) return;
    const converted = convert(value);
    json[name] = converted;
    if (nameKey && names.has(converted)) json[nameKey] = names.get(converted)!;
    const text = textKey && field.format!(value);
    if (text) json[textKey] = text;
  };
}
