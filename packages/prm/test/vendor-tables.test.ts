import { readFileSync } from 'node:fs';
import { LAYOUTS } from '@ibkit/prm';
import { describe, expect, test } from 'vitest';
import { sharedPath } from '#oracle';
import { asInteger, namedFields, randomBuffers } from './fields.ts';

/** The structs of a PRM header that this package is about. */
const IN_SCOPE =
  /_segment|_completion|_event|_db_record|_port_state_change|_(srq|ee)_context|_(eqc|mpt|mtt)$/;

/** These only list other structs, at offsets that no WQE has. */
const CATALOGUES = /prm_(send_)?wqe_segment$/;

/** Fields that drivers use, in bits that the PRM header reserves. */
const BEYOND_THE_PRM = {
  'arbel.localInvalidateSegment': ['keyHigh'],
  'hermon.localInvalidateSegment': ['keyHigh'],
  'hermon.controlSegment': ['blueFlameQpn'],
  'hermon.datagramSegment': ['macHigh', 'vlan', 'macLow'],
  'hermon.cqe': ['timestampLow'],
  'hermon.eqe': ['functionId'],
};

function readTable(path) {
  const structs = new Map();
  for (const line of readFileSync(path, 'utf8').trim().split('\n').slice(1)) {
    const [struct, size, name, offset, width, count, nested] = line.split('\t');
    if (!structs.has(struct)) structs.set(struct, { size: size / 8, rows: [] });
    structs.get(struct).rows.push({ name, offset: +offset, bits: width * count, nested });
  }
  return structs;
}

/** Bit n is bit n % 32 of a big-endian dword. Earlier dwords are more significant. */
function readRow(bytes, { offset, bits }) {
  let value = 0n;
  for (let at = offset; at < offset + bits; ) {
    const taken = Math.min(32 - (at % 32), offset + bits - at);
    const dword = BigInt(Buffer.from(bytes).readUInt32BE(4 * (at >> 5)));
    value = (value << BigInt(taken)) | BigInt.asUintN(taken, dword >> BigInt(at % 32));
    at += taken;
  }
  return value;
}

/** A header splits a wide field into `name_h` and `name_l`, or `name_127_96` and so on. */
function rowsOf(rows, { name, field }) {
  if (field.kind === 'struct') {
    const same = rows.filter((row) => row.nested === field.label);
    const prefix = name.slice(0, 7);
    return same.length > 1 ? same.filter((row) => row.name.startsWith(prefix)) : same;
  }
  const pattern = new RegExp(`^${field.label ?? name}(_h|_l|_hi|_lo|_\\d+_\\d+)?$`);
  return rows.filter((row) => pattern.test(row.name));
}

for (const family of ['arbel', 'hermon']) {
  const path = sharedPath(`data/prm/${family}.tsv`);
  const ours = LAYOUTS.filter(({ label }) => label?.startsWith(`${family}prm_`));

  describe.skipIf(!path)(`${family}.tsv`, () => {
    const structs = path && readTable(path);

    test('has no segment, CQE, EQE, doorbell record or context that we lack', () => {
      const wanted = [...structs.keys()].filter((n) => IN_SCOPE.test(n) && !CATALOGUES.test(n));
      expect(wanted.length).toBeGreaterThan(30);
      expect(wanted.filter((name) => !ours.some(({ label }) => label === name))).toEqual([]);
    });

    test.for(ours)('has the same fields as $label', (layout) => {
      const { size, rows } = structs.get(layout.label);
      expect(layout.size).toBe(size);

      const fields = namedFields(layout).map((placed) => [placed, rowsOf(rows, placed)]);
      const matched = fields.flatMap(([, parts]) => parts);
      expect(matched.map(({ name }) => name)).toEqual(rows.map(({ name }) => name));
      const extra = fields.filter(([, parts]) => parts.length === 0).map(([{ name }]) => name);
      expect(extra).toEqual(BEYOND_THE_PRM[layout.name] ?? []);

      for (const [{ name, field, offset }, parts] of fields) {
        if (parts.length === 0) continue;
        const bits = parts.reduce((sum, part) => sum + part.bits, 0);
        expect([name, offset, field.bits]).toEqual([name, parts[0].offset, bits]);
        if (field.kind === 'struct' || field.kind === 'variant') continue;
        for (const bytes of randomBuffers(size, 8)) {
          const theirs = parts.reduce(
            (value, part) => (value << BigInt(part.bits)) | readRow(bytes, part),
            0n,
          );
          expect(asInteger(layout.get[name](bytes), field), name).toBe(theirs);
        }
      }
    });
  });
}
