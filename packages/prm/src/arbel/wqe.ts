import { commonOperations, type Operations } from '../common/operations.js';
import { checkChoice, WqeReader } from '../common/wqe-reader.js';
import type { SplitWqe } from '../split-wqe.js';
import {
  AtomicSegment,
  BindSegment,
  ControlSegment,
  DatagramSegment,
  DataSegment,
  InlineHeader,
  MlxControlSegment,
  RdSegment,
  ReceiveControlSegment,
  RemoteAddressSegment,
  WqeOpcode,
} from './segments.js';

/** The kind of queue pair that a send WQE was posted to. */
export type Transport = 'rc' | 'uc' | 'ud' | 'rd' | 'mlx';

const TRANSPORTS: readonly Transport[] = ['rc', 'uc', 'ud', 'rd', 'mlx'];

const OPERATIONS: Operations = {
  ...commonOperations(RemoteAddressSegment, AtomicSegment),
  [WqeOpcode.bindWindow]: { bind: BindSegment },
};

/**
 * Finds the segments of a send WQE, and no bytes make it throw. An Arbel WQE holds neither its own opcode nor
 * its own size (the WQE before it does, or the doorbell), so pass exactly its bytes.
 */
export function splitSendWqe(
  bytes: Uint8Array,
  transport: Transport = 'rc',
  opcode: number = WqeOpcode.send,
): SplitWqe {
  checkChoice('transport', transport, TRANSPORTS);
  const reader = new WqeReader(bytes);
  reader.take('control', transport === 'mlx' ? MlxControlSegment : ControlSegment);
  if (transport === 'ud') reader.take('datagram', DatagramSegment);
  if (transport === 'rd' && opcode !== WqeOpcode.bindWindow) reader.take('rd', RdSegment);
  reader.takeOperation(OPERATIONS, opcode);
  reader.takeGatherList(DataSegment, InlineHeader);
  return reader.finish();
}

/** Finds the segments of a receive WQE, of a shared queue or not, and no bytes make it throw. */
export function splitReceiveWqe(bytes: Uint8Array): SplitWqe {
  const reader = new WqeReader(bytes);
  reader.take('control', ReceiveControlSegment);
  reader.takeScatterList(DataSegment);
  return reader.finish();
}
