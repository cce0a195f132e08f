import { flag, reserved, struct, uint } from '@ibkit/codec';
import { CompletionSyndrome } from '../syndromes.js';
import { WqeOpcode } from './work-queues.js';

/** Values of a CQE's `opcode`. */
export const CqeOpcode = {
  requester: 0,
  responderSend: 2,
  requesterError: 13,
  responderError: 14,
  /** What a driver fills a new ring with. */
  invalid: 15,
} as const;

const lastWords = {
  qpn: uint(24, { hex: true }),
  wqeOpcode: uint(8, { hex: true, names: WqeOpcode, doc: 'Of a requester completion' }),
  owner: uint(1, { doc: 'Flips with each lap of the ring' }),
  solicited: flag(),
  format: uint(2),
  opcode: uint(4, { names: CqeOpcode }),
  signature: uint(8),
  wqeCounter: uint(16, { doc: 'The index of the WQE that completed' }),
};

/** A successful completion. */
export const Cqe = struct({
  name: 'mlx5.cqe',
  size: 64,
  bitOrder: 'dword-lsb',
  doc: 'mlx5_cqe64',
  fields: {
    wqeId: uint(16),
    reserved16: reserved(128),
    pathBits: uint(8),
    reserved152: reserved(8),
    slid: uint(16),
    reserved176: reserved(16),
    remoteQpn: uint(24, { hex: true }),
    sl: uint(4),
    grh: uint(2),
    reserved222: reserved(34),
    srqn: uint(24, { hex: true }),
    reserved280: reserved(8),
    immediate: uint(32, { hex: true }),
    reserved320: reserved(32),
    byteCount: uint(32),
    timestamp: uint(64),
    ...lastWords,
  },
});

/** A completion with an error. */
export const ErrorCqe = struct({
  name: 'mlx5.errorCqe',
  size: 64,
  bitOrder: 'dword-lsb',
  doc: 'mlx5_err_cqe',
  fields: {
    reserved0: reserved(256),
    srqn: uint(24, { hex: true }),
    reserved280: reserved(136),
    syndrome: uint(8, { hex: true, names: CompletionSyndrome }),
    vendorSyndrome: uint(8, { hex: true }),
    reserved432: reserved(16),
    ...lastWords,
  },
});
