import { connectXOperations, type Operations } from '../common/operations.js';
import { checkChoice, WqeReader } from '../common/wqe-reader.js';
import type { SplitWqe } from '../split-wqe.js';
import {
  AtomicSegment,
  BindSegment,
  ControlSegment,
  DatagramSegment,
  DataSegment,
  FmrSegment,
  InlineHeader,
  LocalInvalidateSegment,
  LsoSegment,
  MaskedAtomicSegment,
  MlxControlSegment,
  RemoteAddressSegment,
  SrqNextSegment,
  WqeOpcode,
} from './segments.js';

/** The kind of queue pair that a send WQE was posted to. */
export type Transport = 'rc' | 'uc' | 'ud' | 'xrc' | 'ethernet' | 'mlx';

const TRANSPORTS: readonly Transport[] = ['rc', 'uc', 'ud', 'xrc', 'ethernet', 'mlx'];

const OPERATIONS: Operations = {
  ...connectXOperations(RemoteAddressSegment, AtomicSegment, MaskedAtomicSegment),
  [WqeOpcode.bindWindow]: { bind: BindSegment },
  [WqeOpcode.fastRegister]: { fastRegistration: FmrSegment },
  [WqeOpcode.localInvalidate]: { localInvalidate: LocalInvalidateSegment },
};

/** Finds the segments of a send WQE, and no bytes make it throw. Only `ud` and `mlx` need to be stated. */
export function splitSendWqe(bytes: Uint8Array, transport: Transport = 'rc'): SplitWqe {
  checkChoice('transport', transport, TRANSPORTS);
  const reader = new WqeReader(bytes);
  const Control = transport === 'mlx' ? MlxControlSegment : ControlSegment;
  if (reader.take('control', Control) === undefined) return reader.finish();
  const opcode = Control.get.opcode(bytes);
  reader.setSize(Control.get.ds(bytes));
  // What follows the control segment of a NOP is padding.
  if (opcode === WqeOpcode.nop) return reader.finish();

  if (transport === 'ud') reader.take('datagram', DatagramSegment);
  if (opcode === WqeOpcode.lso) {
    const at = reader.take('lso', LsoSegment);
    if (at !== undefined) reader.takeInline(LsoSegment.get.headerSize(bytes, at));
  }
  reader.takeOperation(OPERATIONS, opcode);
  reader.takeGatherList(DataSegment, InlineHeader);
  return reader.finish();
}

/** Finds the segments of a receive WQE, and no bytes make it throw. One of a shared queue starts with a link. */
export function splitReceiveWqe(bytes: Uint8Array, queue: 'rq' | 'srq' = 'rq'): SplitWqe {
  checkChoice('queue', queue, ['rq', 'srq']);
  const reader = new WqeReader(bytes);
  if (queue === 'srq') reader.take('next', SrqNextSegment);
  reader.takeScatterList(DataSegment);
  return reader.finish();
}
