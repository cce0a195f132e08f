import { flag, reserved, struct, uint } from '@ibkit/codec';
import { CompletionSyndrome } from '../syndromes.js';
import { WqeOpcode } from './segments.js';

/** Values of a CQE's `opcode`. */
export const CqeOpcode = {
  requester: 0,
  responderWriteWithImmediate: 1,
  responderSend: 2,
  responderSendWithImmediate: 3,
  responderSendWithInvalidate: 4,
  resize: 5,
  noPacket: 6,
  signatureError: 12,
  requesterError: 13,
  responderError: 14,
  /** What a driver fills a new ring with. */
  invalid: 15,
} as const;

const LAST_WORDS = {
  qpn: uint(24, { hex: true }),
  wqeOpcode: uint(8, { hex: true, names: WqeOpcode, doc: 'Of a requester completion' }),
  owner: uint(1, { doc: 'Flips with each lap of the ring' }),
  solicited: flag({ label: 'se' }),
  format: uint(2, { doc: '1 and 2: data is in the CQE. 3: compressed' }),
  opcode: uint(4, { names: CqeOpcode }),
  signature: uint(8),
  wqeCounter: uint(16, { label: 'wqe_counter', doc: 'The index of the WQE that completed' }),
};

/** A successful completion. */
export const Cqe = struct({
  name: 'mlx5.cqe',
  label: 'mlx5_cqe64',
  size: 64,
  bitOrder: 'dword-lsb',
  doc: "mlx5 CQE, as in rdma-core's mlx5dv.h and Linux's mlx5/device.h",
  fields: {
    wqeId: uint(16, { label: 'wqe_id' }),
    reserved16: reserved(8),
    offloads: uint(8, { hex: true, label: 'tls_outer_l3_tunneled' }),
    lroTcpWindow: uint(16, { label: 'tcp_win' }),
    lroMinTtl: uint(8, { label: 'min_ttl' }),
    lroFlags: uint(8, { hex: true, label: 'tcppsh_abort_dupack' }),
    lroAck: uint(32, { label: 'ack_seq_num' }),
    rssHash: uint(32, { hex: true, label: 'rss_hash_result' }),
    reserved128: reserved(16),
    pathBits: uint(8, { label: 'ml_path' }),
    rssHashType: uint(8, { hex: true, label: 'rss_hash_type' }),
    slid: uint(16),
    checksum: uint(16, { hex: true, label: 'check_sum' }),
    remoteQpn: uint(24, { hex: true, label: 'rqpn' }),
    sl: uint(4),
    grh: uint(2),
    reserved222: reserved(2),
    vlan: uint(16, { hex: true, label: 'vlan_info' }),
    hasVlan: flag(),
    reserved241: reserved(1),
    l3Type: uint(2, { doc: '1 is IPv6, 2 is IPv4' }),
    l4Type: uint(3),
    reserved247: reserved(1),
    l2Ok: flag(),
    l3Ok: flag(),
    l4Ok: flag(),
    reserved251: reserved(5),
    srqn: uint(24, { hex: true, doc: 'Or the user index' }),
    lroSegments: uint(8, { label: 'lro_num_seg' }),
    immediate: uint(32, { hex: true, label: 'imm_inval_pkey' }),
    appInfo: uint(16, { hex: true, label: 'app_info' }),
    appOperation: uint(8, { label: 'app_op' }),
    app: uint(8),
    byteCount: uint(32, { label: 'byte_cnt' }),
    timestamp: uint(64),
    ...LAST_WORDS,
  },
});

const ERROR_FIELDS = {
  reserved0: reserved(256),
  srqn: uint(24, { hex: true }),
  reserved280: reserved(136),
  syndrome: uint(8, { hex: true, names: CompletionSyndrome }),
  vendorSyndrome: uint(8, { hex: true, label: 'vendor_err_synd' }),
  reserved432: reserved(4),
  hardwareSyndromeType: uint(4, { hex: true, label: 'hw_synd_type' }),
  hardwareSyndrome: uint(8, { hex: true, label: 'hw_err_synd' }),
  ...LAST_WORDS,
};

/** A completion with an error. */
export const ErrorCqe = struct({
  name: 'mlx5.errorCqe',
  label: 'mlx5_err_cqe',
  size: 64,
  bitOrder: 'dword-lsb',
  doc: "mlx5 error CQE, as in rdma-core's mlx5dv.h",
  fields: ERROR_FIELDS,
});

/** A `Cqe` as ConnectX-4 boot firmware names it. */
export const ShomronCqe = struct({
  name: 'mlx5.shomronCqe',
  label: 'shomronprm_completion_queue_entry',
  size: 64,
  bitOrder: 'dword-lsb',
  doc: 'mlx5 Shomron CQE, as in nodnic_shomron_prm.h',
  fields: {
    reserved0: reserved(144),
    pathBits: uint(7, { label: 'ml_path' }),
    reserved151: reserved(9),
    slid: uint(16),
    reserved176: reserved(16),
    remoteQpn: uint(24, { hex: true, label: 'rqpn' }),
    sl: uint(4),
    grh: uint(2, { label: 'l3_hdr' }),
    reserved222: reserved(34),
    srqn: uint(24, { hex: true }),
    reserved280: reserved(8),
    pKeyIndex: uint(32, { label: 'pkey_index' }),
    reserved320: reserved(32),
    byteCount: uint(32, { label: 'byte_cnt' }),
    reserved384: reserved(64),
    qpn: LAST_WORDS.qpn,
    dropCounter: uint(8, { label: 'rx_drop_counter' }),
    owner: LAST_WORDS.owner,
    reserved481: reserved(3),
    opcode: LAST_WORDS.opcode,
    reserved488: reserved(8),
    wqeCounter: LAST_WORDS.wqeCounter,
  },
});

/** An `ErrorCqe` as ConnectX-4 boot firmware names it. Its header reserves all but the two syndromes. */
export const ShomronErrorCqe = struct({
  name: 'mlx5.shomronErrorCqe',
  label: 'shomronprm_completion_with_error',
  size: 64,
  bitOrder: 'dword-lsb',
  doc: 'mlx5 Shomron error CQE, as in nodnic_shomron_prm.h, with the fields that it reserves',
  fields: {
    ...ERROR_FIELDS,
    vendorSyndrome: uint(8, { hex: true, label: 'vendor_error_syndrome' }),
  },
});

/** Reports data that failed the signature check of a memory key. */
export const SignatureErrorCqe = struct({
  name: 'mlx5.signatureErrorCqe',
  label: 'mlx5_sig_err_cqe',
  size: 64,
  bitOrder: 'dword-lsb',
  doc: "mlx5 signature error CQE, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(128),
    expectedSignature: uint(32, { hex: true, label: 'expected_trans_sig' }),
    actualSignature: uint(32, { hex: true, label: 'actual_trans_sig' }),
    expectedReferenceTag: uint(32, { hex: true, label: 'expected_reftag' }),
    actualReferenceTag: uint(32, { hex: true, label: 'actual_reftag' }),
    reserved256: reserved(16),
    signatureSyndrome: uint(16, { hex: true, label: 'syndrome' }),
    key: uint(32, { hex: true, label: 'mkey' }),
    errorOffset: uint(64, { label: 'err_offset' }),
    reserved384: reserved(64),
    ...LAST_WORDS,
  },
});

/** The start of a `Cqe` that reports on a tag matching list. */
export const TagMatchingCqe = struct({
  name: 'mlx5.tagMatchingCqe',
  label: 'mlx5_tm_cqe',
  size: 20,
  doc: "mlx5 tag matching CQE, as in rdma-core's mlx5dv.h",
  fields: {
    success: flag(),
    reserved1: reserved(31),
    hardwareCount: uint(16, { label: 'hw_phase_cnt' }),
    reserved48: reserved(112),
  },
});

/** One completion of a compressed CQE. */
export const MiniCqe = struct({
  name: 'mlx5.miniCqe',
  label: 'mlx5_mini_cqe8',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: "mlx5 mini CQE, as in Linux's mlx5/device.h",
  fields: {
    result: uint(32, {
      hex: true,
      label: 'rx_hash_result',
      doc: 'An RSS hash, or a checksum and a stride index',
    }),
    byteCount: uint(32, { label: 'byte_cnt' }),
  },
});
