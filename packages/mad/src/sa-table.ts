// Where the records of the subnet administrator's tables lie, in one segment or in all of them joined.
import type { PacketProblem } from '@ibkit/packet';
import { MAD_SIZE, MadHeader, Method, MgmtClass } from './header.js';
import { RmppFlag, RmppHeader, RmppType } from './rmpp.js';
import { SA_DATA_OFFSET, SaHeader } from './sa.js';

const RMPP_AT = MadHeader.size;
const SA_AT = SA_DATA_OFFSET - SaHeader.size;

/** What a full segment adds to `payloadLength`, which counts the SA header of each. */
const SEGMENT_PAYLOAD = MAD_SIZE - SA_AT;

/** How far a table goes. */
export interface TableExtent {
  /** The offset after the last record, which lies past the bytes if they are cut off. */
  readonly end: number;
  /** More records are in later segments. */
  readonly continues?: boolean;
  readonly problem?: PacketProblem;
}

/** `undefined` unless the bytes start with the first records of a table. */
export function tableExtent(bytes: Uint8Array): TableExtent | undefined {
  if (bytes.length < SA_DATA_OFFSET || !isTable(bytes)) return undefined;
  const { rmppType, flags, segmentNumber, payloadLength } = RmppHeader.decode(bytes, RMPP_AT);
  const whole = { end: bytes.length };
  if (!(flags & RmppFlag.active)) return bytes.length > MAD_SIZE ? unstated(bytes) : undefined;
  // As a program hands a table to the kernel, which numbers the segments.
  if (flags === RmppFlag.active && segmentNumber === 0 && rmppType <= RmppType.data)
    return unstated(bytes);
  if (rmppType !== RmppType.data || !(flags & RmppFlag.first)) return undefined;

  if (SA_AT + payloadLength === bytes.length && flags & RmppFlag.last) return whole;
  if (flags & RmppFlag.last) {
    if (payloadLength >= SaHeader.size && payloadLength <= SEGMENT_PAYLOAD) {
      return { end: SA_AT + payloadLength };
    }
    const message = `the last segment claims ${payloadLength} bytes, where ${SaHeader.size} to ${SEGMENT_PAYLOAD} are possible`;
    const problem = contradiction(RMPP_AT + RmppHeader.offsetOf('payloadLength'), message);
    return { end: Math.min(SA_AT + payloadLength, bytes.length), problem };
  }
  if (bytes.length <= MAD_SIZE) return { end: MAD_SIZE, continues: true };
  if (repeatsHeader(bytes)) {
    const message = 'a second segment follows with its own headers; join only the data of each';
    return { end: MAD_SIZE, continues: true, problem: contradiction(MAD_SIZE, message) };
  }
  // A sender need not state the length, and some who join segments restate it as that of one.
  if (payloadLength === 0) return unstated(bytes);
  if (SA_AT + payloadLength === bytes.length) return whole;
  const segments = Math.ceil(payloadLength / SEGMENT_PAYLOAD);
  const end = SA_DATA_OFFSET + payloadLength - segments * SaHeader.size;
  if (end <= bytes.length) return { end };
  const message = `the table ends after ${bytes.length} of its ${end} bytes`;
  return { end, problem: { offset: bytes.length, message, truncated: true } };
}

/** A table that does not state its length ends before any records of zeros, which are the rest of a buffer. */
function unstated(bytes: Uint8Array): TableExtent {
  const stride = 8 * SaHeader.get.attributeOffset(bytes, SA_AT);
  if (stride === 0 || bytes.length < MAD_SIZE) return { end: bytes.length };
  const used = Math.max(0, bytes.findLastIndex(Boolean) + 1 - SA_DATA_OFFSET);
  return { end: Math.min(bytes.length, SA_DATA_OFFSET + stride * Math.ceil(used / stride)) };
}

function isTable(bytes: Uint8Array): boolean {
  const method = MadHeader.get.method(bytes);
  return (
    MadHeader.get.mgmtClass(bytes) === MgmtClass.subnetAdministration &&
    (method === Method.getTableResponse || method === Method.getMultiResponse)
  );
}

function repeatsHeader(bytes: Uint8Array): boolean {
  return bytes.subarray(0, MadHeader.size).every((byte, i) => bytes[MAD_SIZE + i] === byte);
}

/** The offset of each record that is all there, and what is wrong with the rest. */
export function findRecords(
  bytes: Uint8Array,
  { end, continues }: TableExtent,
  name: string,
  size: number,
): { offsets: number[]; problem?: PacketProblem } {
  const offsets: number[] = [];
  const last = Math.min(end, bytes.length);
  const stride = 8 * SaHeader.get.attributeOffset(bytes, SA_AT);
  if (last > SA_DATA_OFFSET && stride < size) {
    const message = `records are ${stride} bytes apart, but a ${name} has ${size}`;
    return {
      offsets,
      problem: contradiction(SA_AT + SaHeader.offsetOf('attributeOffset'), message),
    };
  }
  let at = SA_DATA_OFFSET;
  for (; at + size <= last; at += stride) offsets.push(at);
  if (continues || end > bytes.length) return { offsets };
  // Zeros after the last record are padding, or the rest of a buffer.
  const rest = at < end ? at : Math.max(end, MAD_SIZE);
  if (!bytes.subarray(rest, at < end ? end : undefined).some(Boolean)) return { offsets };
  const message =
    at < end
      ? `the last ${name} has ${end - at} of its ${size} bytes`
      : `${bytes.length - rest} bytes follow the end of the table`;
  return { offsets, problem: contradiction(rest, message) };
}

function contradiction(offset: number, message: string): PacketProblem {
  return { offset, message, truncated: false };
}
