import * as mad from '@ibkit/mad';
import { describe, expect, test } from 'vitest';
import { hasLibibmad, libibmadFields, madGet, readInC } from '#oracle';
import { NAMES, OTHER_ATTRIBUTES } from './libibmad-names.ts';
import { asNumber, randomBuffers, read, words } from './values.ts';

/** A name that ends in `?` is missing from older releases of the library. */
function rows() {
  const known = new Set(libibmadFields());
  return NAMES.map(([layout, prefix, list, { at = 0, fixed } = {}]) => {
    const pairs = words(list)
      .map((pair) => `${prefix}${pair}`.split(':'))
      .filter(([theirs]) => !theirs.endsWith('?') || known.has(theirs.slice(0, -1)))
      .map(([theirs, ours]) => [theirs.replace('?', ''), ours]);
    return { layout, at, pairs, buffers: randomBuffers(64, layout, at, fixed) };
  });
}

const DATA_AREAS = {
  SA_DATA: mad.MgmtClass.subnetAdministration,
  GS_DATA: mad.MgmtClass.performance,
  VEND2_DATA: 0x30,
};

describe.skipIf(!hasLibibmad())('libibmad', () => {
  test('reads what we read from random buffers', () => {
    const readings = rows().map((row) => {
      const { layout, at, pairs, buffers } = row;
      const first = layout.decode(buffers[0], at);
      const statements = pairs.map(([theirs, ours]) =>
        madGet(theirs, read(layout, first, ours).bits),
      );
      return { ...row, statements };
    });
    const answers = readInC('libibmad', readings);
    const disagreements = readings.flatMap(({ layout, at, pairs, buffers }, row) =>
      buffers.flatMap((bytes, i) => {
        const decoded = layout.decode(bytes, at);
        return pairs
          .filter(([, ours], j) => read(layout, decoded, ours).value !== answers[row][i][j])
          .map(([theirs, ours]) => `${theirs} is not ${layout.name}.${ours}`);
      }),
    );
    expect([...new Set(disagreements)]).toEqual([]);
  });

  test('splits the method into the response bit and the rest', () => {
    const buffers = randomBuffers(64, mad.MadHeader);
    const statements = [madGet('MAD_RESPONSE', 1), madGet('MAD_METHOD', 7)];
    const [answers] = readInC('libibmad', [{ statements, buffers }]);
    expect(buffers.map((bytes) => mad.MadHeader.get.method(bytes))).toEqual(
      answers.map(([response, method]) => Number(response) * mad.RESPONSE_BIT + Number(method)),
    );
  });

  test("finds each class's data where parseMad does", () => {
    const readings = Object.entries(DATA_AREAS).map(([name, mgmtClass]) => ({
      statements: [madGet(name, 8 * mad.ClassPortInfo.size)],
      buffers: randomBuffers(1, mad.MadHeader, 0, {
        mgmtClass,
        attributeId: mad.CommonAttribute.classPortInfo,
      }).map((bytes) =>
        bytes.fill(0, mad.MadHeader.size, mad.MadHeader.size + mad.RmppHeader.size),
      ),
    }));
    const ours = readings.map(({ buffers: [bytes] }) => {
      const { layout, offset } = mad.parseMad(bytes).layers.at(-1);
      return asNumber(layout, layout.decode(bytes, offset));
    });
    expect(ours).toEqual(readInC('libibmad', readings).flat(2));
  });

  // Its table has the offset without the swap within a dword that its other short fields get.
  // OpenSM's ib_port_counters_t agrees with us: see opensm.test.ts.
  test("is wrong about PortCounters' QP1Dropped, for which it reads VL15Dropped", () => {
    const buffers = randomBuffers(64, mad.PortCounters);
    const [answers] = readInC('libibmad', [{ statements: [madGet('PC_QP1_DROP', 16)], buffers }]);
    expect(answers.flat().map(Number)).toEqual(
      buffers.map((bytes) => mad.PortCounters.get.vl15Dropped(bytes)),
    );
  });

  test("names an SMP's data, but as a field of no bytes", () => {
    const buffers = [new Uint8Array(mad.MAD_SIZE).fill(0xff)];
    expect(readInC('libibmad', [{ statements: [madGet('SM_DATA', 512)], buffers }])).toEqual([
      [[0n]],
    ]);
  });

  test('has no field of our attributes that the tests above leave out', () => {
    const compared = rows().flatMap(({ pairs }) => pairs.map(([theirs]) => theirs));
    compared.push(
      'MAD_RESPONSE',
      'MAD_METHOD',
      'PC_QP1_DROP',
      'SM_DATA',
      ...Object.keys(DATA_AREAS),
    );
    const isOurs = (name) => !Object.values(OTHER_ATTRIBUTES).some((other) => other.test(name));
    expect(new Set(compared)).toEqual(new Set(libibmadFields().filter(isOurs)));
  });
});
