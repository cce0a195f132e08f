// Decoded values as plain numbers, the one form that every outside program can print.
import * as mad from '@ibkit/mad';
import fc from 'fast-check';

export const layoutNamed = (name) => mad.LAYOUTS.find((layout) => layout.name === name);

export const words = (list) => list.trim().split(/\s+/);

function join(parts) {
  return parts.reduce(
    (all, [field, value]) => (all << BigInt(field.bits)) | asNumber(field, value),
    0n,
  );
}

/** The field's value, with the parts of a compound one side by side. */
export function asNumber(field, value) {
  if (value instanceof Uint8Array) return BigInt(`0x${Buffer.from(value).toString('hex')}`);
  if (field.kind === 'text')
    return asNumber(field, Buffer.concat([Buffer.from(value)], field.bits / 8));
  if (field.kind === 'array') return join(value.map((item) => [field.element, item]));
  if (field.kind === 'struct')
    return join(field.fields.map((part) => [part.field, value[part.name]]));
  return BigInt(typeof value === 'string' ? field.names[value] : (value ?? 0));
}

function follow(layout, decoded, path) {
  let [field, value] = [layout, decoded];
  for (const name of path.split('.')) {
    const next = field.element ?? field.fields.find((part) => part.name === name)?.field;
    if (!next) throw new Error(`${layout.name} has no ${path}`);
    field = next.cases?.[value[next.tag]] ?? next;
    value = value[name];
  }
  return [field, value];
}

/** Reads `a.b`, or `a+b` for fields side by side. */
export function read(layout, decoded, paths) {
  const parts = paths.split('+').map((path) => follow(layout, decoded, path));
  return { value: join(parts), bits: parts.reduce((sum, [field]) => sum + field.bits, 0) };
}

function makeTextPrintable(field, bytes, at) {
  if (field.kind === 'text') {
    for (let i = at; i < at + field.bits / 8; i++) bytes[i] = 0x61 + (bytes[i] % 26);
  }
  for (const part of field.fields ?? []) makeTextPrintable(part.field, bytes, at + part.offset / 8);
}

const randomMad = fc.noBias(fc.uint8Array({ minLength: mad.MAD_SIZE, maxLength: mad.MAD_SIZE }));

/** Random buffers of a MAD's size, with the layout at `at` and the given fields of it set. */
export function randomBuffers(count, layout, at = 0, fixed = {}) {
  return fc.sample(randomMad, count).map((bytes) => {
    makeTextPrintable(layout, bytes, at);
    Object.assign(layout.view(bytes, at), fixed);
    return bytes;
  });
}
