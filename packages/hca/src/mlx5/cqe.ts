// Completions to CQE bytes, and back.
import { mlx5 } from '@ibkit/prm';
import type { Completion } from '../work.js';
import { OPERATIONS } from './wqe.js';

const { Cqe, CqeOpcode, ErrorCqe, WqeOpcode } = mlx5;

export function encodeCqe(
  completion: Completion,
  owner: number,
  nowNs: number,
  cqe: Uint8Array,
): void {
  const { qpn, index: wqeCounter, operation, syndrome, byteCount, source } = completion;
  const isReceive = operation === 'receive';
  const wqeOpcode = operation && !isReceive ? WqeOpcode[operation] : 0;
  if (syndrome) {
    const opcode = isReceive ? CqeOpcode.responderError : CqeOpcode.requesterError;
    ErrorCqe.encode({ syndrome, qpn, wqeOpcode, owner, opcode, wqeCounter }, cqe);
    return;
  }
  const fields = {
    slid: source?.lid ?? 0,
    remoteQpn: source?.qpn ?? 0,
    sl: source?.sl ?? 0,
    byteCount,
    timestamp: Math.floor(nowNs),
    qpn,
    wqeOpcode,
    owner,
    opcode: isReceive ? CqeOpcode.responderSend : CqeOpcode.requester,
    wqeCounter,
  };
  Cqe.encode(fields, cqe);
}

export function decodeCqe(ring: Uint8Array, at: number): Completion {
  const { get } = Cqe;
  const opcode = get.opcode(ring, at);
  const failed = opcode === CqeOpcode.requesterError || opcode === CqeOpcode.responderError;
  const isSend = opcode === CqeOpcode.requester || opcode === CqeOpcode.requesterError;
  return {
    qpn: get.qpn(ring, at),
    index: get.wqeCounter(ring, at),
    operation: isSend ? OPERATIONS.get(get.wqeOpcode(ring, at)) : 'receive',
    syndrome: failed ? ErrorCqe.get.syndrome(ring, at) : 0,
    byteCount: failed ? 0 : get.byteCount(ring, at),
  };
}
