import { int, struct, uint } from '@ibkit/codec';
import {
  type Encapsulation,
  encapsulationOf,
  type FrameSink,
  MAX_PACKET_SIZE,
  NS_PER_SECOND,
  type UnitReader,
  type UnitWriter,
} from './container.js';
import { unwrap } from './erf.js';

const MICROSECOND_MAGIC = 0xa1b2c3d4;
const NANOSECOND_MAGIC = 0xa1b23c4d;

/** The rest of the field tells of frame check sequences. */
const LINK_TYPE_BITS = 0xffff;

/** A file has the byte order of the machine that wrote it. */
function layoutsIn(littleEndian: boolean) {
  const order = { littleEndian };
  return {
    FileHeader: struct({
      name: 'pcap',
      size: 24,
      fields: {
        magic: uint(32, order),
        majorVersion: uint(16, order),
        minorVersion: uint(16, order),
        timeZone: int(32, order),
        accuracy: uint(32, order),
        snapLength: uint(32, order),
        linkType: uint(32, order),
      },
    }),
    RecordHeader: struct({
      name: 'pcapRecord',
      size: 16,
      fields: {
        seconds: uint(32, order),
        subseconds: uint(32, order),
        capturedLength: uint(32, order),
        originalLength: uint(32, order),
      },
    }),
  };
}

const LAYOUTS = { little: layoutsIn(true), big: layoutsIn(false) };

function layoutsOf(start: Uint8Array): typeof LAYOUTS.big | undefined {
  return Object.values(LAYOUTS).find(({ FileHeader }) =>
    [MICROSECOND_MAGIC, NANOSECOND_MAGIC].includes(FileHeader.get.magic(start)),
  );
}

export function looksLikePcap(start: Uint8Array): boolean {
  return start.length >= 4 && layoutsOf(start) !== undefined;
}

export function pcapReader(sink: FrameSink, start: Uint8Array): UnitReader {
  const { FileHeader, RecordHeader } = layoutsOf(start)!;
  const nsPerTick = FileHeader.get.magic(start) === NANOSECOND_MAGIC ? 1 : 1000;
  let encapsulation: Encapsulation | undefined;
  return {
    prefixSize: RecordHeader.size,
    sizeOf(bytes, at) {
      if (!encapsulation) return FileHeader.size;
      const length = RecordHeader.get.capturedLength(bytes, at);
      if (length > MAX_PACKET_SIZE) sink.fail(`it claims ${length} bytes, over ${MAX_PACKET_SIZE}`);
      return RecordHeader.size + length;
    },
    read(unit) {
      if (!encapsulation) {
        const number = FileHeader.get.linkType(unit) & LINK_TYPE_BITS;
        encapsulation =
          encapsulationOf(number) ??
          sink.fail(`link type ${number} is not InfiniBand, ERF, Ethernet, Linux cooked or raw IP`);
        return;
      }
      const { seconds, subseconds, originalLength } = RecordHeader.decode(unit);
      const timeNs = BigInt(seconds) * NS_PER_SECOND + BigInt(subseconds * nsPerTick);
      sink.frame(
        unwrap(encapsulation, unit.subarray(RecordHeader.size), originalLength, timeNs, sink),
      );
    },
  };
}

export function pcapWriter(
  linkType: number,
  byteOrder: 'little' | 'big',
  inNanoseconds: boolean,
): UnitWriter {
  const { FileHeader, RecordHeader } = LAYOUTS[byteOrder];
  const magic = inNanoseconds ? NANOSECOND_MAGIC : MICROSECOND_MAGIC;
  return {
    fileHeader: FileHeader.encode({
      magic,
      majorVersion: 2,
      minorVersion: 4,
      snapLength: MAX_PACKET_SIZE,
      linkType,
    }),
    headerSize: RecordHeader.size,
    wrap(into, at, length, { seconds, nanoseconds }) {
      const subseconds = inNanoseconds ? nanoseconds : Math.floor(nanoseconds / 1000);
      RecordHeader.encode(
        { seconds, subseconds, capturedLength: length, originalLength: length },
        into,
        at,
      );
      return at + RecordHeader.size + length;
    },
  };
}
