import { flag, reserved, struct, uint } from '@ibkit/codec';
import { CompletionSyndrome } from '../syndromes.js';

/** Values of a CQE's `opcode` besides those of `WqeOpcode` and `ReceiveOpcode`. */
export const CqeOpcode = { resize: 0x16, error: 0x1e } as const;

/** Values of a CQE's `opcode` where `isSend` is false. */
export const ReceiveOpcode = {
  writeWithImmediate: 0,
  send: 1,
  sendWithImmediate: 2,
  sendWithInvalidate: 3,
} as const;

/** A successful completion. */
export const Cqe = struct({
  name: 'hermon.cqe',
  label: 'hermonprm_completion_queue_entry',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: 'Hermon CQE, as in MT25408_PRM.h',
  fields: {
    qpn: uint(24, { hex: true }),
    reserved24: reserved(2),
    d2s: flag(),
    fcrcSd: flag({ label: 'fcrc_sd' }),
    forceLoopback: flag({ label: 'fl' }),
    vlanPresent: uint(2, { label: 'vlan', doc: '1 is a customer tag, 2 a service tag' }),
    difError: flag({ label: 'dife' }),
    immediate: uint(32, {
      hex: true,
      label: 'immediate_rssvalue_invalidatekey',
      doc: 'Or an RSS hash, or an invalidated key',
    }),
    remoteQpn: uint(24, { hex: true, label: 'srq_rqpn' }),
    pathBits: uint(7, { label: 'ml_path_mac_index' }),
    grh: flag({ label: 'g' }),
    slid: uint(16, { label: 'slid_smac47_32' }),
    vlanId: uint(12, { label: 'vid' }),
    sl: uint(4),
    status: uint(32, { hex: true, label: 'smac31_0_rawether_ipoib_status' }),
    byteCount: uint(32, { label: 'byte_cnt' }),
    checksum: uint(16, { hex: true }),
    wqeCounter: uint(16, { label: 'wqe_counter' }),
    opcode: uint(5, {
      hex: true,
      names: CqeOpcode,
      doc: 'That of the WQE, or the kind of message received',
    }),
    inlineScatter: flag({ label: 'is' }),
    isSend: flag({ label: 's_r' }),
    owner: uint(1, { doc: 'Flips with each lap of the ring' }),
    timestampLow: uint(16, { doc: 'If enabled. Its high bits replace sl, vlanId and slid' }),
    reserved248: reserved(8),
  },
});

/** A completion with an error. */
export const ErrorCqe = struct({
  name: 'hermon.errorCqe',
  label: 'hermonprm_completion_with_error',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: 'Hermon error CQE, as in MT25408_PRM.h',
  fields: {
    qpn: uint(24, { hex: true }),
    reserved24: reserved(168),
    syndrome: uint(8, { hex: true, names: CompletionSyndrome }),
    vendorSyndrome: uint(8, { hex: true, label: 'vendor_error_syndrome' }),
    wqeCounter: uint(16, { label: 'wqe_counter' }),
    opcode: uint(5, { hex: true, names: CqeOpcode }),
    reserved229: reserved(1),
    isSend: flag({ label: 's_r' }),
    owner: uint(1, { doc: 'Flips with each lap of the ring' }),
    reserved232: reserved(24),
  },
});
