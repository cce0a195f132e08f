import type { ParsedMad } from '@ibkit/mad';
import type { Layer } from '@ibkit/packet';
import { type JsonBuffer, objectOf } from './buffer.js';
import { writeFields } from './fields.js';
import type { JsonObject } from './json.js';

export function layersJson(
  layers: readonly Layer[],
  bytes: Uint8Array,
  mad?: ParsedMad,
): JsonObject {
  return objectOf((out) => writeLayers(out, layers, bytes, mad));
}

/** Each layer under its name. A name that repeats has its first there, and all in `<name>List`. */
export function writeLayers(
  out: JsonBuffer,
  layers: readonly Layer[],
  bytes: Uint8Array,
  mad: ParsedMad | undefined,
): void {
  for (const layer of layers) {
    const { name } = layer;
    const isNamesake = (other: Layer): boolean => other.name === name;
    if (layers.find(isNamesake) !== layer) continue;
    out.key(name);
    writeLayer(out, layer, bytes, mad);
    if (layers.findLast(isNamesake) === layer) continue;
    out.key(`${name}List`);
    out.array(layers.filter(isNamesake), (each) => writeLayer(out, each, bytes, mad));
  }
}

function writeLayer(
  out: JsonBuffer,
  { name, layout, offset }: Layer,
  bytes: Uint8Array,
  mad: ParsedMad | undefined,
): void {
  const start = out.length;
  writeFields(out, layout, bytes, offset);
  if (mad && name === 'mad') {
    // What these two numbers mean depends on the class, so the header's table has no words for them.
    out.member('attributeIdText', mad.attributeName);
    out.member('statusText', mad.status);
  }
  out.endObject(start);
}
