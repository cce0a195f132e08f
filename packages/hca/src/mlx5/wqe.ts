// Work to WQE bytes, and back.
import { mlx5 } from '@ibkit/prm';
import type { Segment } from '../memory/keys.js';
import { MAX_MESSAGE_SIZE, type SendOperation, type SendWork } from '../work.js';
import { blocksOf, SEGMENT_SIZE } from './geometry.js';

const { ControlSegment, DataSegment, RemoteAddressSegment, WqeOpcode } = mlx5;

export const OPERATIONS: ReadonlyMap<number, SendOperation> = new Map(
  Object.entries(WqeOpcode).map(([name, opcode]) => [opcode, name as SendOperation]),
);

/** The segments before the gather list. */
function headSegments(operation: SendOperation | undefined): number {
  return operation === 'send' ? 1 : 2;
}

export function encodeDataSegment(
  { address, length, key }: Segment,
  ring: Uint8Array,
  at: number,
): void {
  const byteCount = length === MAX_MESSAGE_SIZE ? 0 : length;
  DataSegment.encode({ byteCount, lkey: key, address }, ring, at);
}

export function decodeDataSegment(wqe: Uint8Array, at: number): Segment {
  const { byteCount, lkey, address } = DataSegment.decode(wqe, at);
  return { address, length: byteCount || MAX_MESSAGE_SIZE, key: lkey };
}

/** `offsetOf` places each segment, since a WQE may wrap round the ring. Returns the blocks used. */
export function encodeSendWqe(
  work: SendWork & { operation: SendOperation },
  qpn: number,
  ring: Uint8Array,
  offsetOf: (segment: number) => number,
): number {
  const { index, operation, segments, signaled } = work;
  const head = headSegments(operation);
  if (head > 1) {
    const remote = { address: work.remoteAddress, rkey: work.remoteKey };
    RemoteAddressSegment.encode(remote, ring, offsetOf(1));
  }
  for (const [i, segment] of segments.entries())
    encodeDataSegment(segment, ring, offsetOf(head + i));
  const ds = head + segments.length;
  const ce = signaled ? mlx5.ALWAYS_COMPLETE : 0;
  ControlSegment.encode(
    { opcode: WqeOpcode[operation], wqeIndex: index, ds, qpn, ce },
    ring,
    offsetOf(0),
  );
  return blocksOf(ds);
}

/** Reads the WQE at `at` of `posted`, which should be block `index` of queue pair `qpn`. */
export function decodeSendWqe(
  posted: Uint8Array,
  at: number,
  index: number,
  qpn: number,
): { work: SendWork; blocks: number } {
  const control = ControlSegment.decode(posted, at);
  const operation = OPERATIONS.get(control.opcode);
  const head = headSegments(operation);
  const end = at + control.ds * SEGMENT_SIZE;
  const fits = control.ds >= head && end <= posted.length;
  let wellFormed = fits && control.wqeIndex === index && control.qpn === qpn;

  const segments: Segment[] = [];
  for (let next = at + head * SEGMENT_SIZE; wellFormed && next < end; next += SEGMENT_SIZE) {
    wellFormed = !DataSegment.get.inline(posted, next);
    segments.push(decodeDataSegment(posted, next));
  }
  const remote = head > 1 ? RemoteAddressSegment.decode(posted, at + SEGMENT_SIZE) : undefined;
  const work = {
    index,
    segments,
    operation: wellFormed ? operation : undefined,
    signaled: control.ce >= mlx5.ALWAYS_COMPLETE,
    remoteAddress: remote?.address ?? 0n,
    remoteKey: remote?.rkey ?? 0,
  };
  return { work, blocks: fits ? blocksOf(control.ds) : 1 };
}
