import { bytes, flag, reserved, struct, uint } from '@ibkit/codec';
import { CONNECTX_OPCODES } from '../common/opcodes.js';
import {
  ATOMIC_SEGMENT,
  BIND_SEGMENT,
  DATA_SEGMENT,
  FAST_REGISTRATION_SEGMENT,
  INLINE_DATA_SEGMENT,
  INLINE_HEADER,
  LOCAL_INVALIDATE_SEGMENT,
  MASKED_ATOMIC_SEGMENT,
  RD_SEGMENT,
  REMOTE_ADDRESS_SEGMENT,
} from '../common/segments.js';

/** Values of a control segment's `opcode`. */
export const WqeOpcode = CONNECTX_OPCODES;

export { END_OF_LIST_KEY } from '../common/segments.js';

/** The first segment of a send WQE. */
export const ControlSegment = struct({
  name: 'hermon.controlSegment',
  label: 'hermonprm_wqe_segment_ctrl_send',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Hermon control segment, as in MT25408_PRM.h',
  fields: {
    opcode: uint(5, { hex: true, names: WqeOpcode }),
    reserved5: reserved(26),
    owner: uint(1, { doc: 'Flips with each lap of the ring' }),
    ds: uint(6, { doc: 'The size of the WQE in 16-byte units' }),
    fence: flag({ label: 'f' }),
    reserved39: reserved(1),
    blueFlameQpn: uint(24, {
      hex: true,
      label: 'bf_qpn',
      doc: 'Or a VLAN tag to insert',
    }),
    forceLoopback: flag({ label: 'fl' }),
    solicited: flag({ label: 's' }),
    ce: uint(2, { label: 'c', doc: '3 asks for a completion' }),
    ipChecksum: flag({ label: 'ip' }),
    l4Checksum: flag({ label: 'tcp_udp' }),
    reserved70: reserved(1),
    strongOrdering: flag({ label: 'so' }),
    remoteSrqn: uint(24, { hex: true, label: 'src_remote_buf', doc: 'Of XRC' }),
    immediate: uint(32, { hex: true }),
  },
});

/** The first segment of a send WQE of the MLX transport, which QP0 and QP1 use. */
export const MlxControlSegment = struct({
  name: 'hermon.mlxControlSegment',
  label: 'hermonprm_wqe_segment_ctrl_mlx',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Hermon MLX control segment, as in MT25408_PRM.h',
  fields: {
    opcode: uint(5, { hex: true, names: WqeOpcode }),
    reserved5: reserved(26),
    owner: uint(1, { doc: 'Flips with each lap of the ring' }),
    ds: uint(6, { doc: 'The size of the WQE in 16-byte units' }),
    reserved38: reserved(26),
    forceLoopback: flag({ label: 'fl' }),
    reserved65: reserved(1),
    ce: uint(2, { label: 'c', doc: '3 asks for a completion' }),
    icrc: flag(),
    reserved69: reserved(3),
    sl: uint(4),
    staticRate: uint(4, { label: 'max_statrate' }),
    permissiveSlid: flag({ label: 'slr' }),
    vl15: flag({ label: 'v15' }),
    reserved82: reserved(30),
    dlid: uint(16, { label: 'rlid' }),
  },
});

/** The path that a datagram takes. */
export const AddressVector = struct({
  name: 'hermon.addressVector',
  label: 'hermonprm_ud_address_vector',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: 'Hermon address vector, as in MT25408_PRM.h',
  fields: {
    pd: uint(24, { hex: true, doc: 'Protection domain' }),
    port: uint(2, { label: 'port_number' }),
    reserved26: reserved(5),
    forceLoopback: flag({ label: 'fl' }),
    dlid: uint(16, { label: 'rlid' }),
    pathBits: uint(7, { label: 'my_lid_path_bits' }),
    grh: flag({ label: 'g' }),
    reserved56: reserved(8),
    hopLimit: uint(8, { label: 'hop_limit' }),
    staticRate: uint(4, { label: 'max_stat_rate' }),
    reserved76: reserved(4),
    gidIndex: uint(7, { label: 'mgid_index' }),
    reserved87: reserved(9),
    flowLabel: uint(20, { hex: true, label: 'flow_label' }),
    trafficClass: uint(8, { label: 'tclass' }),
    sl: uint(4),
    dgid: bytes(16, { label: 'rgid' }),
  },
});

/** The destination of a UD send. */
export const DatagramSegment = struct({
  name: 'hermon.datagramSegment',
  label: 'hermonprm_wqe_segment_ud',
  size: 48,
  bitOrder: 'dword-lsb',
  doc: 'Hermon datagram segment, as in MT25408_PRM.h',
  fields: {
    addressVector: AddressVector,
    destQp: uint(24, { hex: true, label: 'destination_qp' }),
    reserved280: reserved(8),
    qKey: uint(32, { hex: true, label: 'q_key' }),
    macHigh: uint(16, { hex: true, doc: 'Of RoCE' }),
    vlan: uint(16, { hex: true, doc: 'Of RoCE' }),
    macLow: uint(32, { hex: true, doc: 'Of RoCE' }),
  },
});

/** The destination of an RD request. */
export const RdSegment = struct({
  name: 'hermon.rdSegment',
  label: 'hermonprm_wqe_segment_rd',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Hermon RD segment, as in MT25408_PRM.h',
  fields: RD_SEGMENT,
});

/** The remote buffer of an RDMA or atomic operation. */
export const RemoteAddressSegment = struct({
  name: 'hermon.remoteAddressSegment',
  label: 'hermonprm_wqe_segment_remote_address',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Hermon remote address segment, as in MT25408_PRM.h',
  fields: REMOTE_ADDRESS_SEGMENT,
});

/** The operands of an atomic operation. */
export const AtomicSegment = struct({
  name: 'hermon.atomicSegment',
  label: 'hermonprm_wqe_segment_atomic',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Hermon atomic segment, as in MT25408_PRM.h',
  fields: ATOMIC_SEGMENT,
});

/** Binds a memory window to a part of a region. */
export const BindSegment = struct({
  name: 'hermon.bindSegment',
  label: 'hermonprm_wqe_segment_bind',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: 'Hermon bind segment, as in MT25408_PRM.h',
  fields: BIND_SEGMENT,
});

/** Registers a list of pages under a key. */
export const FastRegistrationSegment = struct({
  name: 'hermon.fastRegistrationSegment',
  label: 'hermonprm_fast_registration_segment',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: 'Hermon fast registration segment, as in MT25408_PRM.h',
  fields: FAST_REGISTRATION_SEGMENT,
});

/** Invalidates a key. */
export const LocalInvalidateSegment = struct({
  name: 'hermon.localInvalidateSegment',
  label: 'hermonprm_local_invalidate_segment',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: 'Hermon local invalidate segment, as in MT25408_PRM.h',
  fields: LOCAL_INVALIDATE_SEGMENT,
});

/** One entry of a gather or scatter list. */
export const DataSegment = struct({
  name: 'hermon.dataSegment',
  label: 'hermonprm_wqe_segment_data_ptr',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Hermon data segment, as in MT25408_PRM.h',
  fields: DATA_SEGMENT,
});

/** The first 16 bytes of inline data, as the PRM draws them. A split WQE has `InlineHeader` instead. */
export const InlineDataSegment = struct({
  name: 'hermon.inlineDataSegment',
  label: 'hermonprm_wqe_segment_data_inline',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Hermon inline data segment, as in MT25408_PRM.h',
  fields: INLINE_DATA_SEGMENT,
});

/** Precedes data that is in the WQE itself. */
export const InlineHeader = struct({
  name: 'hermon.inlineHeader',
  label: 'mlx4_wqe_inline_seg',
  size: 4,
  bitOrder: 'dword-lsb',
  doc: "Hermon inline header, as in rdma-core's mlx4dv.h",
  fields: INLINE_HEADER,
});

/** The operands of a masked compare and swap. */
export const MaskedAtomicSegment = struct({
  name: 'hermon.maskedAtomicSegment',
  label: 'mlx4_wqe_masked_atomic_seg',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: "Hermon masked atomic segment, as in Linux's mlx4/qp.h",
  fields: MASKED_ATOMIC_SEGMENT,
});

/** Precedes the headers that each packet of a large send repeats. */
export const LsoSegment = struct({
  name: 'hermon.lsoSegment',
  label: 'mlx4_wqe_lso_seg',
  size: 4,
  bitOrder: 'dword-lsb',
  doc: "Hermon LSO segment, as in rdma-core's mlx4dv.h",
  fields: {
    headerSize: uint(16),
    mss: uint(16),
  },
});

/** The fast registration segment that drivers write, which differs from that of the PRM header. */
export const FmrSegment = struct({
  name: 'hermon.fmrSegment',
  label: 'mlx4_wqe_fmr_seg',
  size: 48,
  bitOrder: 'dword-lsb',
  doc: "Hermon FMR segment, as in Linux's mlx4/qp.h",
  fields: {
    reserved0: reserved(27),
    localRead: flag(),
    localWrite: flag(),
    remoteRead: flag(),
    remoteWrite: flag(),
    atomic: flag(),
    key: uint(32, { hex: true, label: 'mem_key' }),
    pageList: uint(64, { hex: true, label: 'buf_list' }),
    address: uint(64, { hex: true, label: 'start_addr' }),
    length: uint(64, { label: 'reg_len' }),
    offset: uint(32),
    logPageSize: uint(32, { label: 'page_size' }),
    reserved320: reserved(64),
  },
});

/** The start of a WQE in a shared receive queue. */
export const SrqNextSegment = struct({
  name: 'hermon.srqNextSegment',
  label: 'mlx4_wqe_srq_next_seg',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: "Hermon SRQ next segment, as in rdma-core's mlx4dv.h",
  fields: {
    nextWqeIndex: uint(16, { label: 'next_wqe_index' }),
    reserved16: reserved(112),
  },
});
