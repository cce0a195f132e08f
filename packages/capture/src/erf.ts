import { flag, reserved, struct, uint } from '@ibkit/codec';

export const ERF_INFINIBAND = 21;

/** An ERF record's length is a 16-bit field. */
export const MAX_RECORD_SIZE = 0xffff;

/** An ERF timestamp divides a second into this many parts. */
export const FRACTIONS_PER_SECOND = 2 ** 32;

/** The header of a record in Endace's Extensible Record Format. */
export const ErfHeader = struct({
  name: 'erf',
  size: 16,
  fields: {
    fraction: uint(32, { littleEndian: true }),
    seconds: uint(32, { littleEndian: true }),
    extended: flag({ doc: 'An extension header follows' }),
    type: uint(7),
    reserved72: reserved(2),
    dsError: flag(),
    rxError: flag(),
    truncated: flag(),
    varyingLength: flag(),
    captureInterface: uint(2),
    recordLength: uint(16),
    lossCounter: uint(16),
    wireLength: uint(16),
  },
});

export const ErfExtension = struct({
  name: 'erfExtension',
  size: 8,
  fields: { extended: flag({ doc: 'Another one follows' }), type: uint(7), data: uint(56) },
});
