import { parseMad } from '@ibkit/mad';
import { parseGid } from '@ibkit/packet';
import { FAULTS, NAMES, NOT_FIELDS } from './tshark-names.ts';
import { asNumber, layoutNamed, read, words } from './values.ts';

const plain = (name) => name.toLowerCase().replaceAll('_', '');

/** By tshark's name without underscores, then by our layout's name, our field. */
const OURS = new Map();
for (const [prefix, layouts, aliases] of NAMES) {
  for (const name of words(layouts)) {
    const own = layoutNamed(name).fields.map((placed) => placed.name);
    const pairs = [
      ...own.map((ours) => [ours, ours]),
      ...words(aliases ?? '').map((pair) => pair.split(':')),
    ];
    for (const [theirs, ours] of pairs.filter(([, ours]) => own.includes(ours?.match(/\w+/)[0]))) {
      const key = plain(`${prefix}.${theirs}`);
      OURS.set(key, { ...OURS.get(key), [name]: ours });
    }
  }
}

/** Each struct in a value, itself first. */
function structs(field, value) {
  if (field.element) return value.flatMap((item) => structs(field.element, item));
  if (field.kind !== 'struct') return [];
  const inner = field.fields.flatMap((part) =>
    structs(part.field.cases?.[value[part.field.tag]] ?? part.field, value[part.name]),
  );
  return [[field, value], ...inner];
}

/** One number, or one for each entry of a table. */
function ourValues(layout, decoded, ours) {
  if (ours.includes(',')) return ours.split(',').map((path) => read(layout, decoded, path).value);
  const [path, high, low = high] = ours.split(/[@-]/);
  const element = layout.fields.find(({ name }) => name === path)?.field.element;
  const values =
    element || path === 'ports'
      ? Array.from(decoded[path], (item) => asNumber(element ?? {}, item))
      : [read(layout, decoded, path).value];
  return high
    ? values.map((value) => BigInt.asUintN(high - low + 1, value >> BigInt(low)))
    : values;
}

function theirValue({ name, show, raw }) {
  if (/^(0x[\da-f]+|\d+)$/.test(show)) return BigInt(show);
  if (/^\d+(\.\d+){3}$/.test(show)) return asNumber({}, Uint8Array.from(show.split('.')));
  if (/gid|ip6/.test(name) && show.split(':').length <= 8) return asNumber({}, parseGid(show));
  return BigInt(`0x${raw || 0}`);
}

const IGNORED = new Set(words(NOT_FIELDS));

function verdict(field, ours, bytes) {
  const theirs = theirValue(field);
  if (ours === undefined) return 'unmatched';
  if (ours === theirs) return 'agrees';
  const [, , misread] = FAULTS.find(([name]) => name === field.name) ?? [];
  return misread && BigInt(misread(bytes)) === theirs ? 'misread' : 'differs';
}

/** For each field that tshark shows of one MAD, its name and how it compares with ours. */
export function compareMad(bytes, shown) {
  const ours = parseMad(bytes).layers.flatMap(({ layout, offset }) =>
    structs(layout, layout.decode(bytes, offset)),
  );
  const seen = new Map();
  return shown
    .filter(({ name }) => !IGNORED.has(name))
    .map((field) => {
      const paths = OURS.get(plain(field.name)) ?? {};
      const values = ours
        .filter(([layout]) => paths[layout.name])
        .flatMap(([layout, decoded]) => ourValues(layout, decoded, paths[layout.name]));
      // The two halves of each byte of an SLtoVL table have different names.
      const series = field.name.replace(/(high|low)bits$/, '');
      const index = seen.get(series) ?? 0;
      seen.set(series, index + 1);
      return {
        name: field.name,
        verdict: verdict(field, values[values.length > 1 ? index : 0], bytes),
      };
    });
}
