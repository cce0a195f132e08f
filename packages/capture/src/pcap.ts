import { int, struct, uint } from '@ibkit/codec';

export const MICROSECOND_MAGIC = 0xa1b2c3d4;
export const NANOSECOND_MAGIC = 0xa1b23c4d;
export const LINK_TYPE_ERF = 197;

/** A pcap file has the byte order of the machine that wrote it. */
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

export type PcapLayouts = ReturnType<typeof layoutsIn>;
export const LITTLE_ENDIAN: PcapLayouts = layoutsIn(true);
export const BIG_ENDIAN: PcapLayouts = layoutsIn(false);
