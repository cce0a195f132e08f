import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { CaptureError, CaptureReader, CaptureWriter, detectCapture } from '@ibkit/capture';
import { gunzipped, gzipping } from '@ibkit/capture/node';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasTshark, hex, readCapture, scratchPath, sharedFiles, tshark } from '#oracle';

function read(...pieces) {
  const packets = [];
  const reader = new CaptureReader((packet) =>
    packets.push({ ...packet, bytes: Uint8Array.from(packet.bytes) }),
  );
  try {
    for (const piece of pieces) reader.push(piece);
    reader.end();
    return { packets };
  } catch (error) {
    expect(error).toBeInstanceOf(CaptureError);
    return { packets, error: error.message, truncated: error.truncated };
  }
}

function write(packets, { gzip: _, ...options } = {}, wrap = (sink) => sink) {
  const pieces = [];
  const writer = new CaptureWriter(
    wrap((piece) => pieces.push(piece.slice())),
    options,
  );
  for (const { bytes, timeNs } of packets) writer.write(bytes, timeNs);
  writer.flush();
  return Buffer.concat(pieces);
}

function saved(bytes) {
  const path = scratchPath('capture');
  writeFileSync(path, bytes);
  return path;
}

const cut = (file, size) =>
  Array.from({ length: Math.ceil(file.length / size) }, (_, i) =>
    file.subarray(i * size, (i + 1) * size),
  );

async function expectTsharksFrames(path) {
  const frames = await tshark(path, [
    'frame.number',
    'frame.cap_len',
    'frame.len',
    'frame.time_epoch',
  ]);
  const ours = readCapture(path).map(({ index, bytes, wireLength, timeNs }) =>
    [index, bytes.length, wireLength, timeNs].map(BigInt),
  );
  expect(ours).toEqual(
    frames.map((frame) => Object.values(frame).map((text) => BigInt(text.replace('.', '')))),
  );
}

// The command's tests compare the frames of every capture.
test.for(sharedFiles('captures', /native-2008|cnp/))(
  '$name: frames are those that tshark sees',
  async ({ path }, { skip }) => {
    skip(!path || !hasTshark());
    await expectTsharksFrames(path);
  },
);

const ACK = hex('0002000400070001 1140ffff0087040800d40a55 1f000001 a8035550 3081');
const EXPERIMENT = hex('020000000001 020000000002 88b5 0102030405');
const SAMPLES = {
  infiniband: [ACK, 'infiniband'],
  infinibandLink: [hex('1234 5678 0000'), 'infiniband_link'],
  ethernet: [EXPERIMENT, 'eth'],
  linuxCooked: [hex('0000 0001 0006 0200000000010000 88b5 01'), 'sll'],
  linuxCooked2: [hex('88b5 0000 00000002 0001 00 06 0200000000010000 01'), 'sll'],
};
const TIMES = [0, 1, 999_999_999, 1_000_000_001, 1_700_000_000_123_456_789n];

test
  .skipIf(!hasTshark())
  .for([
    { linkType: 'infiniband' },
    { linkType: 'infiniband', format: 'pcapng' },
    { linkType: 'infiniband', format: 'erf' },
    { linkType: 'infinibandLink', byteOrder: 'big' },
    { linkType: 'ethernet', format: 'erf' },
    { linkType: 'ethernet', byteOrder: 'big', precision: 'nanoseconds' },
    { linkType: 'linuxCooked', format: 'pcapng', byteOrder: 'big' },
    { linkType: 'linuxCooked2', precision: 'nanoseconds', gzip: true },
  ])('tshark reads what we write with %j, to the nanosecond', async (options) => {
  const [bytes, protocol] = SAMPLES[options.linkType];
  // tshark takes a bare ERF file for something else if its times are far apart.
  const times = options.format === 'erf' ? TIMES.slice(0, -1) : TIMES;
  const file = write(
    times.map((timeNs) => ({ bytes, timeNs })),
    options,
    options.gzip ? gzipping : undefined,
  );
  const frames = await tshark(saved(file), ['frame.protocols', 'frame.time_epoch']);
  expect(frames.map((frame) => frame['frame.protocols'].replace('erf:', '').split(':')[0])).toEqual(
    times.map(() => protocol),
  );
  expect(frames.map((frame) => BigInt(frame['frame.time_epoch'].replace('.', '')))).toEqual(
    times.map(BigInt),
  );
});

describe.skipIf(!hasTshark())("what Wireshark's tools write", () => {
  const source = (linkType, count) =>
    saved(
      write(
        Array.from({ length: count }, (_, i) => ({
          bytes: SAMPLES[linkType][0],
          timeNs: 1e15 + i * 1234567,
        })),
        { linkType },
      ),
    );

  test.for([
    ['infiniband', ['-F', 'pcapng']],
    ['ethernet', ['-F', 'pcapng', '-s', '16', '-a', '2:a comment']],
    ['ethernet', ['-F', 'nsecpcap']],
  ])('%s after editcap %j', async ([linkType, flags]) => {
    const path = scratchPath('edited');
    execFileSync('editcap', [...flags, source(linkType, 3), path]);
    const frames = await tshark(path, ['frame.number', 'frame.cap_len', 'frame.protocols']);
    const isPacket = (frame) => /infiniband|eth/.test(frame['frame.protocols']);
    const packets = readCapture(path);
    expect(packets.map(({ index }) => index)).toEqual(
      frames.filter(isPacket).map((frame) => +frame['frame.number']),
    );
    expect(packets.map(({ timeNs }) => Math.round(Number(timeNs - 10n ** 15n) / 1e4))).toEqual([
      0, 123, 247,
    ]);
    expect([packets[2].linkType, ...packets[2].bytes.subarray(0, 16)]).toEqual([
      linkType,
      ...SAMPLES[linkType][0].slice(0, 16),
    ]);
    expect(packets[2].bytes).toHaveLength(+frames.at(-1)['frame.cap_len']);
  });

  test('interfaces of several kinds, in sections of both byte orders', async () => {
    const merged = scratchPath('merged');
    execFileSync('mergecap', [
      '-F',
      'pcapng',
      '-w',
      merged,
      source('ethernet', 2),
      source('linuxCooked', 2),
    ]);
    const second = write([{ bytes: ACK, timeNs: 7 }], { format: 'pcapng', byteOrder: 'big' });
    const { packets } = read(readFileSync(merged), second);
    await expectTsharksFrames(merged);
    expect(packets.map(({ linkType }) => linkType).sort()).toEqual([
      'ethernet',
      'ethernet',
      'infiniband',
      'linuxCooked',
      'linuxCooked',
    ]);
  });
});

const PCAP = hex(`a1b23c4d 0002 0004 00000000 00000000 0000ffff 000000c5
  00000000 00000000 00000010 00000010  0000000000000000 03 04 0010 0000 0000
  00000002 00000000 00000020 00000020  0000008002000000 95 04 0020 0000 0003 0500000000000000 aabbcc0000000000`);

// A simple packet, a custom block, and an obsolete packet block timed in quarters from second 10.
const PCAPNG = hex(`0a0d0d0a 0000001c 1a2b3c4d 0001 0000 ffffffffffffffff 0000001c
  00000001 00000028 0001 0000 00000000  0009 0001 82000000  000e 0008 000000000000000a  00000028
  00000003 00000014 00000002 aabb0000 00000014
  00000bad 00000010 00000001 00000010
  00000002 00000024 0000 0000 00000000 00000005 00000001 00000009 cc000000 00000024`);

test('other records count as frames; extension headers and padding are passed over', () => {
  expect(read(PCAP)).toEqual({
    packets: [
      {
        index: 2,
        timeNs: 2_500_000_000n,
        linkType: 'infiniband',
        bytes: hex('aabbcc'),
        wireLength: 3,
      },
    ],
  });
});

test("pcapng's rarer blocks and clocks", () => {
  expect(read(PCAPNG).packets).toMatchObject([
    { index: 1, bytes: hex('aabb') },
    { index: 3, bytes: hex('cc'), wireLength: 9, timeNs: 11_250_000_000n },
  ]);
});

test.for([
  [new Uint8Array(0), 'byte 0: the file is too short to be a capture'],
  [new Uint8Array(40), 'byte 0: not a pcap, pcapng or ERF file'],
  [PCAP.with(23, 105), 'byte 0: link type 105 is not'],
  [PCAP.with(32, 0x7f), 'byte 24: frame 1: it claims 2130706448 bytes'],
  [PCAP.slice(0, -1), 'byte 56: the file is cut off after frame 1'],
  [PCAPNG.with(87, 0x18), "byte 68: frame 1: its block's two lengths differ"],
  [PCAPNG.with(113, 1), 'byte 104: frame 3: its interface, 1, has not been described'],
])('a bad file is refused with its place: %#', ([file, message]) => {
  expect(read(file).error).toContain(message);
});

test('text is never taken for a capture', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom(...'0a \n\r\t\x1b\x15\x02'), minLength: 16 }),
      (text) => {
        expect(detectCapture(Buffer.from(text))).toBeUndefined();
      },
    ),
    { numRuns: 1000 },
  );
});

test.for(['pcap', 'pcapng', 'erf'])(
  '%s: the size of the pieces does not matter, and a cut keeps the whole packets',
  (format) => {
    const packet = fc.record({
      bytes: fc.uint8Array({ maxLength: 80 }),
      timeNs: fc.bigInt(0n, 2n ** 61n),
    });
    fc.assert(
      fc.property(
        fc.array(packet, { minLength: 2 }),
        fc.integer({ min: 1, max: 90 }),
        (packets, size) => {
          const file = write(packets, { format });
          expect(read(...cut(file, size)).packets).toMatchObject(packets);
          expect(read(file.subarray(0, -1))).toMatchObject({
            packets: packets.slice(0, -1),
            truncated: true,
          });
        },
      ),
    );
  },
);

test('damage gives packets or a CaptureError, nothing else', () => {
  const files = fc.constantFrom(
    PCAP,
    PCAPNG,
    Uint8Array.from(write([{ bytes: ACK, timeNs: 1 }], { format: 'erf' })),
  );
  fc.assert(
    fc.property(
      files,
      fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 }),
      (file, damage) => {
        const damaged = damage.reduce(
          (bytes, [at, byte]) => bytes.with(at % bytes.length, byte),
          file,
        );
        expect(read(damaged).packets.length).toBeLessThanOrEqual(3);
      },
    ),
    { numRuns: 2000 },
  );
});

describe('gzip', () => {
  async function unpack(pieces) {
    const output = [];
    try {
      for await (const piece of gunzipped(pieces)) output.push(piece);
      return { text: Buffer.concat(output).toString() };
    } catch (error) {
      return { text: Buffer.concat(output).toString(), error };
    }
  }
  const text = Array.from({ length: 60000 }, (_, i) => (i * i) % 9973).join();
  const zipped = gzipSync(text);

  test.for([1, 5000, 1e6])(
    'is undone in pieces of %d, and other files pass through',
    async (size) => {
      const small = size === 1 ? 'abc' : text;
      expect(await unpack(cut(Buffer.concat([gzipSync(small), gzipSync('!')]), size))).toEqual({
        text: `${small}!`,
      });
      expect(await unpack(cut(Buffer.from(small), size))).toEqual({ text: small });
    },
  );

  test('padding after the end is no harm', async () => {
    expect(await unpack([zipped, Buffer.alloc(40000), Buffer.alloc(10)])).toEqual({ text });
  });

  test('a cut-off file gives all that it holds', async () => {
    const half = zipped.subarray(0, zipped.length >> 1);
    const expected = gunzipSync(half, { finishFlush: 2 }).toString();
    expect(await unpack([half])).toMatchObject({
      text: expected,
      error: { truncated: true, offset: half.length },
    });
  });

  test('a damaged file is an error', async () => {
    const { error } = await unpack([zipped.with(-6, zipped.at(-6) ^ 1)]);
    expect([error.truncated, error.message]).toEqual([
      false,
      expect.stringContaining('damaged: incorrect data check'),
    ]);
  });
});
