import { flag, reserved, struct, uint } from '@ibkit/codec';
import { shiftedAddress } from '../common/formats.js';
import { CompletionSyndrome } from '../syndromes.js';

/** The values of `opcode` that make a CQE an `ErrorCqe`. */
export const CqeOpcode = { receiveError: 0xfe, sendError: 0xff } as const;

/** A successful completion. */
export const Cqe = struct({
  name: 'arbel.cqe',
  label: 'arbelprm_completion_queue_entry',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: 'Arbel CQE, as in MT25218_PRM.h',
  fields: {
    qpn: uint(24, { hex: true, label: 'my_qpn' }),
    reserved24: reserved(4),
    version: uint(4, { label: 'ver' }),
    eeContext: uint(24, { hex: true, label: 'my_ee' }),
    checksumHigh: uint(8, { hex: true, label: 'checksum_15_8' }),
    remoteQpn: uint(24, { hex: true, label: 'rqpn' }),
    checksumLow: uint(8, { hex: true, label: 'checksum_7_0' }),
    slid: uint(16, { label: 'rlid' }),
    pathBits: uint(7, { label: 'ml_path' }),
    grh: flag({ label: 'g' }),
    ipOk: flag({ label: 'ipok' }),
    reserved121: reserved(3),
    sl: uint(4),
    immediate: uint(32, {
      hex: true,
      label: 'immediate_ethertype_pkey_indx_eecredits',
      doc: 'Or an EtherType, a P_Key index or credits',
    }),
    byteCount: uint(32, { label: 'byte_cnt' }),
    reserved192: reserved(6),
    wqeAddress: uint(26, {
      hex: true,
      format: shiftedAddress(6),
      label: 'wqe_adr',
      doc: 'Bits 31:6 of the address',
    }),
    reserved224: reserved(7),
    owner: uint(1, { doc: '0 is software, 1 is hardware' }),
    reserved232: reserved(15),
    isSend: flag({ label: 's' }),
    opcode: uint(8, { hex: true, doc: 'That of the WQE, or of the last packet received' }),
  },
});

/** A completion with an error. */
export const ErrorCqe = struct({
  name: 'arbel.errorCqe',
  label: 'arbelprm_completion_with_error',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: 'Arbel error CQE, as in MT25218_PRM.h',
  fields: {
    qpn: uint(24, { hex: true, label: 'myqpn' }),
    reserved24: reserved(120),
    vendorSyndrome: uint(8, { hex: true, label: 'vendor_code' }),
    syndrome: uint(8, { hex: true, names: CompletionSyndrome }),
    reserved160: reserved(38),
    wqeAddress: uint(26, {
      hex: true,
      format: shiftedAddress(6),
      label: 'wqe_addr',
      doc: 'Bits 31:6 of the address',
    }),
    reserved224: reserved(7),
    owner: uint(1, { doc: '0 is software, 1 is hardware' }),
    reserved232: reserved(16),
    opcode: uint(8, { hex: true, names: CqeOpcode }),
  },
});
