import * as mad from '@ibkit/mad';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hex } from '#oracle';
import { generatedMads } from './generated.ts';
import { randomBuffers } from './values.ts';

const { parseMad, MAD_SIZE } = mad;

/** `start` is the class, its version, the method and the status; `rest` follows the common header. */
function madOf(start, attributeId, rest = '') {
  const digits = `01 ${start} 0000 0000000000000001 ${attributeId} 0000 00000000 ${rest}`;
  return new Uint8Array(Buffer.concat([hex(digits)], MAD_SIZE));
}

const places = (bytes) =>
  parseMad(bytes)
    .layers.map(({ name, offset }) => `${name}@${offset}`)
    .join(' ');

test.for([
  ['81 01 01 0000', '0015', 'Subn Get PortInfo', 'mad@0 smp@0 portInfo@64'],
  ['01 01 07 0000', '0002', 'Subn TrapRepress Notice', 'mad@0 smp@0 notice@64'],
  ['01 01 12 0000', '0033', 'Subn 0x12 PortInfoExtended', 'mad@0 smp@0'],
  [
    '03 02 95 0000',
    '0038',
    'SubnAdm DeleteResp MCMemberRecord',
    'mad@0 rmpp@24 sa@36 mcMemberRecord@56',
  ],
  ['04 01 81 0000', '0012', 'Perf GetResp PortCounters', 'mad@0 portCounters@64'],
  ['07 02 03 0000', '0014', 'CM Send ReadyToUse', 'mad@0 cmReadyToUse@24'],
  ['0a 01 01 0000', '0001', '0x0a Get 0x0001', 'mad@0'],
  ['32 01 01 0000', '0001', '0x32 Get ClassPortInfo', 'mad@0 rmpp@24 vendor@36 classPortInfo@40'],
])('%s with attribute %s is %s', ([start, attributeId, names, layers]) => {
  const bytes = madOf(start, attributeId);
  const { className, methodName, attributeName, status, problem } = parseMad(bytes);
  expect(`${className} ${methodName} ${attributeName}`).toBe(names);
  expect([places(bytes), status, problem]).toEqual([layers, undefined, undefined]);
});

test('every attribute, trap, record and message is found with its own layout', () => {
  for (const { kind, layout, at, bytes } of generatedMads(2)) {
    const found = parseMad(bytes).layers.find(({ offset }) => offset === at);
    expect(found?.layout.name, kind).toBe(layout.name);
  }
});

test("another class's trap 259 is not read as the subnet manager's", () => {
  const bytes = madOf('05 01 05 0000', '0002', `${'00'.repeat(40)} 82 000001 0103`);
  const { layout, offset } = parseMad(bytes).layers.at(-1);
  expect(layout.decode(bytes, offset)).toMatchObject({
    trapNumber: 259,
    details: new Uint8Array(54),
  });
});

test.for([
  ['81 01 81 8000', undefined],
  ['81 01 81 801c', 'invalid value in the attribute or its modifier'],
  ['04 01 81 0007', 'busy, redirect required, unsupported class or version'],
  ['03 02 81 0300', 'no records'],
  ['04 01 81 0300', 'class status 0x0300'],
  ['04 01 81 0030', 'code 0x0010, reserved bits 0x0020'],
])('the status of %s is %s', ([start, words]) => {
  expect(parseMad(madOf(start, '0001')).status).toBe(words);
});

describe('a table of path records', () => {
  const segment = (typeAndFlags, length, stride = '0008') =>
    madOf(
      '03 02 92 0000',
      '0035',
      `01 ${typeAndFlags} 00 00000001 ${length} ${'00'.repeat(8)} ${stride}`,
    );
  const HEADERS = 'mad@0 rmpp@24 sa@36';

  test.for([
    ['no records', segment('01 07', '00000014', '0000'), ''],
    ['two records', segment('01 07', '00000094'), ' pathRecord@56 pathRecord@120'],
    [
      'records with room to grow',
      segment('01 07', '000000a4', '0009'),
      ' pathRecord@56 pathRecord@128',
    ],
    ['more than fit', segment('01 03', '00001000'), ' pathRecord@56 pathRecord@120 pathRecord@184'],
    ['a later segment', segment('01 05', '00000094'), ''],
    ['an acknowledgement', segment('02 01', '00000094'), ''],
  ])('with %s', ([, bytes, records]) => {
    expect(places(bytes)).toBe(HEADERS + records);
    expect(parseMad(bytes).problem).toBeUndefined();
  });

  test('whose records overlap is a problem', () => {
    expect(parseMad(segment('01 07', '00000094', '0000')).problem).toEqual({
      offset: 44,
      message: 'records are 0 bytes apart, but a PathRecord has 64',
      truncated: false,
    });
  });

  test.for([
    ['00000013', 19],
    ['000000dd', 221],
  ])('whose last segment claims 0x%s bytes is a problem', ([length, claimed]) => {
    expect(parseMad(segment('01 07', length)).problem).toEqual({
      offset: 32,
      message: `the last segment claims ${claimed} bytes, where 20 to 220 are possible`,
      truncated: false,
    });
  });
});

/** What a caller may rely on, whatever the bytes. */
function checkParse(bytes) {
  const { layers, problem, size = MAD_SIZE } = parseMad(bytes);
  for (const { layout, offset } of layers) {
    if (offset + layout.size > Math.min(bytes.length, size))
      throw new Error(`${layout.name} overruns`);
    layout.decode(bytes, offset);
  }
  if (Boolean(problem?.truncated) !== bytes.length < size)
    throw new Error('truncation is misreported');
  if (problem && problem.offset > bytes.length) throw new Error('the problem lies past the end');
}

describe('no bytes make parseMad throw, hang or point past their end', () => {
  const mads = generatedMads(2).map(({ bytes }) => bytes);

  test('every kind of MAD, cut at every length', () => {
    expect(() => {
      for (const bytes of mads)
        for (let end = 0; end <= MAD_SIZE; end++) checkParse(bytes.subarray(0, end));
    }).not.toThrow();
  });

  test('random bytes', () => {
    const anyBytes = fc.uint8Array({ maxLength: 300, size: 'max' });
    fc.assert(fc.property(anyBytes, checkParse), { numRuns: 2000 });
  });

  test('any class, method and RMPP header before any attribute', () => {
    const headers = fc.record({
      mgmtClass: fc.oneof(fc.constant(mad.MgmtClass.subnetAdministration), fc.nat(255)),
      method: fc.oneof(fc.constant(mad.Method.getTableResponse), fc.nat(255)),
    });
    const rmpp = fc.record({
      rmppType: fc.oneof(fc.constant(mad.RmppType.data), fc.nat(5)),
      flags: fc.nat(7),
      payloadLength: fc.oneof(fc.nat(300), fc.nat(0xffffffff)),
    });
    const stride = fc.oneof(fc.nat(30), fc.nat(0xffff));
    const length = fc.oneof(fc.constant(MAD_SIZE), fc.nat(400));
    fc.assert(
      fc.property(
        fc.constantFrom(...mads),
        headers,
        rmpp,
        stride,
        length,
        (start, common, segment, offset, size) => {
          const bytes = start.slice();
          Object.assign(mad.MadHeader.view(bytes), common);
          Object.assign(mad.RmppHeader.view(bytes, 24), segment);
          mad.SaHeader.view(bytes, 36).attributeOffset = offset;
          checkParse(Buffer.concat([bytes], size));
        },
      ),
      { numRuns: 4000 },
    );
  });
});

test('every layout has its own name, restores any bytes, and dumps them', () => {
  expect(new Set(mad.LAYOUTS.map(({ name }) => name)).size).toBe(mad.LAYOUTS.length);
  expect(mad.LAYOUTS).toEqual(
    expect.arrayContaining(Object.values(mad).filter(({ kind }) => kind === 'struct')),
  );
  for (const layout of mad.LAYOUTS) {
    for (const bytes of randomBuffers(8, layout)) {
      expect(layout.encode(layout.decode(bytes))).toEqual(bytes.subarray(0, layout.size));
      expect(layout.dump(bytes)).not.toMatch(/undefined|NaN/);
    }
  }
});

test('a dump names widths and speeds', () => {
  const dump = mad.PortInfo.dump(
    mad.PortInfo.encode({ linkWidthActive: 16, linkSpeedExtSupported: 12, linkSpeedExtActive2: 1 }),
  );
  expect(dump).toMatch(/linkWidthActive .*2x/);
  expect(dump).toMatch(/linkSpeedExtSupported .*HDR, NDR/);
  expect(dump).toMatch(/linkSpeedExtActive2 .*XDR/);
});
