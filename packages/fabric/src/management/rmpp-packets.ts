// The MADs of the reliable multi-packet protocol (IBA 13.6).
import {
  MAD_SIZE,
  MadHeader,
  RESPONSE_BIT,
  RmppAck,
  RmppFlag,
  RmppHeader,
  RmppStatus,
  RmppType,
  rmppDataOffset,
} from '@ibkit/mad';

export const RMPP_AT: number = MadHeader.size;
const PAYLOAD_AT = RMPP_AT + RmppHeader.size;
const VERSION = 1;
const common = { rmppVersion: VERSION, respTime: 31, flags: RmppFlag.active };

/** The size of the headers that every segment repeats; `undefined` unless the MAD uses RMPP. */
export function rmppHeadersSize(mad: Uint8Array): number | undefined {
  const size = rmppDataOffset(MadHeader.get.mgmtClass(mad));
  const isActive = size && mad.length >= size && flagsOf(mad) & RmppFlag.active;
  return isActive ? size : undefined;
}

export function flagsOf(mad: Uint8Array): number {
  return RmppHeader.get.flags(mad, RMPP_AT);
}

export function countSegments(message: Uint8Array): number {
  const headers = rmppHeadersSize(message)!;
  return Math.max(1, Math.ceil((message.length - headers) / (MAD_SIZE - headers)));
}

/** A payload length counts the class's header once for each segment. */
export function dataSegment(message: Uint8Array, segmentNumber: number): Uint8Array {
  const headers = rmppHeadersSize(message)!;
  const count = countSegments(message);
  const start = headers + (segmentNumber - 1) * (MAD_SIZE - headers);
  const data = message.subarray(start, start + MAD_SIZE - headers);
  const mad = new Uint8Array(MAD_SIZE);
  mad.set(message.subarray(0, headers));
  mad.set(data, headers);

  const header = { ...common, rmppType: RmppType.data, segmentNumber, payloadLength: 0 };
  if (segmentNumber === count) {
    header.flags |= RmppFlag.last;
    header.payloadLength = headers - PAYLOAD_AT + data.length;
  }
  if (segmentNumber === 1) {
    header.flags |= RmppFlag.first;
    header.payloadLength = count * (headers - PAYLOAD_AT) + message.length - headers;
  }
  return RmppHeader.encode(header, mad, RMPP_AT);
}

/** The data of a sound segment, without the last one's padding. */
export function dataOf(segment: Uint8Array): Uint8Array {
  const isLast = flagsOf(segment) & RmppFlag.last;
  const end = isLast ? PAYLOAD_AT + RmppHeader.get.payloadLength(segment, RMPP_AT) : MAD_SIZE;
  return segment.slice(rmppHeadersSize(segment), end);
}

/** The headers of a MAD that goes the other way in the same transfer. */
export function turnedRound(mad: Uint8Array): Uint8Array {
  const reply = headersOf(mad);
  MadHeader.set.method(reply, 0, MadHeader.get.method(mad) ^ RESPONSE_BIT);
  return reply;
}

export function acknowledgement(
  headers: Uint8Array,
  segmentNumber: number,
  newWindowLast: number,
): Uint8Array {
  const header = { ...common, rmppType: RmppType.ack, segmentNumber, newWindowLast };
  return RmppAck.encode(header, headersOf(headers), RMPP_AT);
}

/** A STOP or an ABORT, whichever `status` belongs to. */
export function termination(headers: Uint8Array, status: number): Uint8Array {
  const rmppType = status === RmppStatus.resourcesExhausted ? RmppType.stop : RmppType.abort;
  return RmppHeader.encode({ ...common, rmppType, status }, headersOf(headers), RMPP_AT);
}

/** The status with which to abort over a MAD that is wrong in itself, or 0. */
export function faultOf(mad: Uint8Array): number {
  const { rmppVersion, rmppType, status, flags, segmentNumber, payloadLength } = RmppHeader.decode(
    mad,
    RMPP_AT,
  );
  // Answering a faulty STOP or ABORT with another could go on for ever.
  if (rmppType === RmppType.stop || rmppType === RmppType.abort) return 0;
  if (rmppVersion !== VERSION) return RmppStatus.unsupportedVersion;
  if (rmppType !== RmppType.data && rmppType !== RmppType.ack) return RmppStatus.badType;
  if (status !== RmppStatus.normal) return RmppStatus.illegalStatus;
  if (rmppType === RmppType.ack) {
    const isTooSmall = RmppAck.get.newWindowLast(mad, RMPP_AT) < segmentNumber;
    return isTooSmall ? RmppStatus.newWindowLastTooSmall : 0;
  }
  if (Boolean(flags & RmppFlag.first) !== (segmentNumber === 1)) {
    return RmppStatus.inconsistentFirstAndSegmentNumber;
  }
  const end = PAYLOAD_AT + payloadLength;
  const fits = end >= rmppHeadersSize(mad)! && end <= MAD_SIZE;
  return flags & RmppFlag.last && !fits ? RmppStatus.inconsistentLastAndPayloadLength : 0;
}

function headersOf(mad: Uint8Array): Uint8Array {
  const copy = new Uint8Array(MAD_SIZE);
  copy.set(mad.subarray(0, rmppHeadersSize(mad)));
  return copy;
}
