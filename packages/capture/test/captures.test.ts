import { appendFileSync } from 'node:fs';
import { CaptureError, CaptureReader, CaptureWriter } from '@ibkit/capture';
import fc from 'fast-check';
import { expect, test } from 'vitest';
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
    return { packets, error: error.message };
  }
}

function write(packets) {
  const pieces = [];
  const writer = new CaptureWriter((piece) => pieces.push(piece.slice()));
  for (const { bytes, timeNs } of packets) writer.write(bytes, timeNs);
  writer.flush();
  return Buffer.concat(pieces);
}

const nanoseconds = (epoch) => BigInt(epoch.replace('.', ''));

test.for(sharedFiles('captures', /^native-/))(
  '$name: frames are those that tshark sees',
  async ({ path }, { skip }) => {
    skip(!path || !hasTshark());
    const frames = await tshark(path, ['frame.number', 'frame.len', 'frame.time_epoch']);
    expect(
      readCapture(path).map(({ index, bytes, timeNs }) => [index, bytes.length, timeNs]),
    ).toEqual(
      frames.map((frame) => [
        +frame['frame.number'],
        +frame['frame.len'],
        nanoseconds(frame['frame.time_epoch']),
      ]),
    );
  },
);

test.skipIf(!hasTshark())(
  'tshark takes what we write for InfiniBand, to the nanosecond',
  async () => {
    const bytes = hex('0002000400070001 1140ffff0087040800d40a55 1f000001 a8035550 3081');
    const times = [0, 1, 999_999_999, 1_000_000_001, 1_700_000_000_123_456_789n];
    const path = scratchPath('written.pcap');
    appendFileSync(path, write(times.map((timeNs) => ({ bytes, timeNs }))));
    const frames = await tshark(path, ['frame.protocols', 'frame.time_epoch']);
    expect(frames.map((frame) => frame['frame.protocols'])).toEqual(
      times.map(() => 'erf:infiniband'),
    );
    expect(frames.map((frame) => nanoseconds(frame['frame.time_epoch']))).toEqual(
      times.map(BigInt),
    );
  },
);

const BIG_ENDIAN_FILE = hex(`a1b23c4d 0002 0004 00000000 00000000 0000ffff 000000c5
  00000000 00000000 00000010 00000010  0000000000000000 02 04 0010 0000 0000
  00000002 00000000 00000020 00000020  0000008002000000 95 04 0020 0000 0003 0500000000000000 aabbcc0000000000`);

test('other records count as frames; extension headers and padding are passed over', () => {
  expect(read(BIG_ENDIAN_FILE)).toEqual({
    packets: [{ index: 2, timeNs: 2_500_000_000n, bytes: hex('aabbcc'), wireLength: 3 }],
  });
});

test.for([
  [new Uint8Array(0), 'byte 0: the file is too short to be a capture'],
  [new Uint8Array(40), 'byte 0: not a pcap file'],
  [BIG_ENDIAN_FILE.with(23, 1), 'byte 20: link type 1 is not ERF'],
  [BIG_ENDIAN_FILE.with(32, 0x7f), 'byte 24: frame 1 claims 2130706448 bytes'],
  [BIG_ENDIAN_FILE.slice(0, -1), 'byte 56: the file is cut off inside frame 2'],
])('a bad file is refused with its place: %#', ([file, message]) => {
  expect(read(file).error).toContain(message);
});

test('the size of the pieces does not matter, and a cut keeps the whole packets', () => {
  const packet = fc.record({
    bytes: fc.uint8Array({ maxLength: 80 }),
    timeNs: fc.bigInt(0n, 2n ** 61n),
  });
  fc.assert(
    fc.property(
      fc.array(packet, { minLength: 1 }),
      fc.integer({ min: 1, max: 90 }),
      (packets, size) => {
        const file = write(packets);
        const pieces = Array.from({ length: file.length / size + 1 }, (_, i) =>
          file.subarray(i * size, (i + 1) * size),
        );
        expect(read(...pieces).packets).toMatchObject(packets);
        expect(read(file.subarray(0, -1))).toMatchObject({
          packets: packets.slice(0, -1),
          error: expect.stringContaining('cut off'),
        });
      },
    ),
  );
});

test('damage gives packets or a CaptureError, nothing else', () => {
  fc.assert(
    fc.property(fc.nat(BIG_ENDIAN_FILE.length - 1), fc.nat(255), (at, byte) => {
      expect(read(BIG_ENDIAN_FILE.with(at, byte)).packets.length).toBeLessThanOrEqual(2);
    }),
    { numRuns: 1000 },
  );
});
