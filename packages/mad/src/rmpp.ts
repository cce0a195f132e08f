import { reserved, struct, uint } from '@ibkit/codec';
import { hex, mask } from './words.js';

/** Values of `rmppType`. */
export const RmppType = { none: 0, data: 1, ack: 2, stop: 3, abort: 4 } as const;

/** Bits of an RMPP header's `flags`. */
export const RmppFlag = { active: 1, first: 2, last: 4 } as const;

/** Values of an RMPP header's `status`. The first error is a STOP's, and the rest an ABORT's. */
export const RmppStatus = {
  normal: 0,
  resourcesExhausted: 1,
  totalTimeTooLong: 118,
  inconsistentLastAndPayloadLength: 119,
  inconsistentFirstAndSegmentNumber: 120,
  badType: 121,
  newWindowLastTooSmall: 122,
  segmentNumberTooBig: 123,
  illegalStatus: 124,
  unsupportedVersion: 125,
  tooManyRetries: 126,
  unspecified: 127,
} as const;

const commonFields = {
  rmppVersion: uint(8),
  rmppType: uint(8, { names: RmppType }),
  respTime: uint(5, { names: { 'not given': 31 } }),
  flags: uint(3, mask(RmppFlag)),
  status: uint(8, { names: RmppStatus }),
  segmentNumber: uint(32, { doc: 'From 1' }),
};

/** Follows the common header in classes whose messages can span several MADs. */
export const RmppHeader = struct({
  name: 'rmpp',
  size: 12,
  doc: 'Reliable multi-packet protocol header (IBA 13.6.2.1)',
  fields: {
    ...commonFields,
    payloadLength: uint(32, { doc: 'Of all segments in the first, of its own in the last' }),
  },
});

/** The RMPP header when `rmppType` is `ack`. */
export const RmppAck = struct({
  name: 'rmppAck',
  size: 12,
  doc: 'RMPP header of an acknowledgement (IBA 13.6.2.3)',
  fields: {
    ...commonFields,
    newWindowLast: uint(32, { doc: 'The last segment that may be sent' }),
  },
});

/** Follows the RMPP header in classes 0x30 to 0x4f. */
export const VendorHeader = struct({
  name: 'vendorHeader',
  size: 4,
  doc: 'Header of the second range of vendor classes (IBA 16.5.1)',
  fields: { reserved0: reserved(8), oui: uint(24, hex) },
});
