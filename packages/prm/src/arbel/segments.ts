import { bytes, flag, reserved, struct, uint } from '@ibkit/codec';
import { shiftedAddress } from '../common/formats.js';
import { COMMON_OPCODES } from '../common/opcodes.js';
import {
  ATOMIC_SEGMENT,
  BIND_SEGMENT,
  DATA_SEGMENT,
  FAST_REGISTRATION_SEGMENT,
  INLINE_DATA_SEGMENT,
  INLINE_HEADER,
  LOCAL_INVALIDATE_SEGMENT,
  RD_SEGMENT,
  REMOTE_ADDRESS_SEGMENT,
} from '../common/segments.js';

/** The operation of a send WQE, which the WQE before it or the doorbell holds. */
export const WqeOpcode = COMMON_OPCODES;

export { END_OF_LIST_KEY } from '../common/segments.js';

/** Links a send WQE to the next, and describes that one. */
export const NextSegment = struct({
  name: 'arbel.nextSegment',
  label: 'arbelprm_wqe_segment_next',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: 'Arbel next segment, as in MT25218_PRM.h',
  fields: {
    nextOpcode: uint(5, { hex: true, names: WqeOpcode, label: 'nopcode' }),
    reserved5: reserved(1),
    nextAddress: uint(26, { hex: true, format: shiftedAddress(6), label: 'nda_31_6' }),
    nextDs: uint(6, { label: 'nds', doc: 'The size of the next WQE in 16-byte units' }),
    nextFence: flag({ label: 'f' }),
    always1: uint(1),
    reserved40: reserved(24),
  },
});

/** The flags and immediate data of a send WQE. */
export const SendFlagsSegment = struct({
  name: 'arbel.sendFlagsSegment',
  label: 'arbelprm_wqe_segment_ctrl_send',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: 'Arbel send flags segment, as in MT25218_PRM.h',
  fields: {
    always1: uint(1),
    solicited: flag({ label: 's' }),
    event: flag({ label: 'e', doc: 'Raise an event on completion' }),
    signaled: flag({ label: 'c' }),
    ipChecksum: flag({ label: 'ip' }),
    l4Checksum: flag({ label: 'tcp_udp' }),
    reserved6: reserved(1),
    strongOrdering: flag({ label: 'so' }),
    reserved8: reserved(24),
    immediate: uint(32, { hex: true }),
  },
});

/** The flags of a WQE whose packet headers the driver builds. */
export const MlxFlagsSegment = struct({
  name: 'arbel.mlxFlagsSegment',
  label: 'arbelprm_wqe_segment_ctrl_mlx',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: 'Arbel MLX flags segment, as in MT25218_PRM.h',
  fields: {
    reserved0: reserved(2),
    event: flag({ label: 'e', doc: 'Raise an event on completion' }),
    signaled: flag({ label: 'c' }),
    icrc: uint(2),
    reserved6: reserved(2),
    sl: uint(4),
    staticRate: uint(4, { label: 'max_statrate' }),
    permissiveSlid: flag({ label: 'slr' }),
    vl15: flag({ label: 'v15' }),
    reserved18: reserved(14),
    vcrc: uint(16, { hex: true }),
    dlid: uint(16, { label: 'rlid' }),
  },
});

/** The start of a send WQE. */
export const ControlSegment = struct({
  name: 'arbel.controlSegment',
  label: 'mthca_next_seg',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: "Arbel control segment, as in rdma-core's mthca/wqe.h",
  fields: {
    next: NextSegment,
    flags: SendFlagsSegment,
  },
});

/** The start of a send WQE of the MLX transport, which QP0 and QP1 use. */
export const MlxControlSegment = struct({
  name: 'arbel.mlxControlSegment',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Arbel MLX control segment, as in MT25218_PRM.h',
  fields: {
    next: NextSegment,
    flags: MlxFlagsSegment,
  },
});

/** Links a receive WQE to the next. */
export const ReceiveNextSegment = struct({
  name: 'arbel.receiveNextSegment',
  label: 'arbelprm_recv_wqe_segment_next',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: 'Arbel receive next segment, as in MT25218_PRM.h',
  fields: {
    reserved0: reserved(6),
    nextAddress: uint(26, { hex: true, format: shiftedAddress(6), label: 'nda_31_6' }),
    nextDs: uint(6, { label: 'nds', doc: 'The size of the next WQE in 16-byte units' }),
    reserved38: reserved(26),
  },
});

/** The start of a receive WQE. */
export const ReceiveControlSegment = struct({
  name: 'arbel.receiveControlSegment',
  label: 'arbelprm_wqe_segment_ctrl_recv',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Arbel receive control segment, as in MT25218_PRM.h',
  fields: {
    next: ReceiveNextSegment,
    reserved64: reserved(64),
  },
});

/** The path that a datagram takes. */
export const AddressVector = struct({
  name: 'arbel.addressVector',
  label: 'arbelprm_ud_address_vector',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: 'Arbel address vector, as in MT25218_PRM.h',
  fields: {
    pd: uint(24, { hex: true, doc: 'Protection domain' }),
    port: uint(2, { label: 'port_number' }),
    reserved26: reserved(6),
    dlid: uint(16, { label: 'rlid' }),
    pathBits: uint(7, { label: 'my_lid_path_bits' }),
    grh: flag({ label: 'g' }),
    reserved56: reserved(8),
    hopLimit: uint(8, { label: 'hop_limit' }),
    staticRate: uint(3, { label: 'max_stat_rate' }),
    reserved75: reserved(1),
    maxMessageSize: uint(2, { label: 'msg', doc: '256 bytes times 2 to this power' }),
    reserved78: reserved(2),
    gidIndex: uint(6, { label: 'mgid_index' }),
    reserved86: reserved(10),
    flowLabel: uint(20, { hex: true, label: 'flow_label' }),
    trafficClass: uint(8, { label: 'tclass' }),
    sl: uint(4),
    dgid: bytes(16, { label: 'rgid' }),
  },
});

/** The destination of a UD send. */
export const DatagramSegment = struct({
  name: 'arbel.datagramSegment',
  label: 'arbelprm_wqe_segment_ud',
  size: 48,
  bitOrder: 'dword-lsb',
  doc: 'Arbel datagram segment, as in MT25218_PRM.h',
  fields: {
    addressVector: AddressVector,
    destQp: uint(24, { hex: true, label: 'destination_qp' }),
    reserved280: reserved(8),
    qKey: uint(32, { hex: true, label: 'q_key' }),
    reserved320: reserved(64),
  },
});

/** The destination of an RD request. */
export const RdSegment = struct({
  name: 'arbel.rdSegment',
  label: 'arbelprm_wqe_segment_rd',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Arbel RD segment, as in MT25218_PRM.h',
  fields: RD_SEGMENT,
});

/** The remote buffer of an RDMA or atomic operation. */
export const RemoteAddressSegment = struct({
  name: 'arbel.remoteAddressSegment',
  label: 'arbelprm_wqe_segment_remote_address',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Arbel remote address segment, as in MT25218_PRM.h',
  fields: REMOTE_ADDRESS_SEGMENT,
});

/** The operands of an atomic operation. */
export const AtomicSegment = struct({
  name: 'arbel.atomicSegment',
  label: 'arbelprm_wqe_segment_atomic',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Arbel atomic segment, as in MT25218_PRM.h',
  fields: ATOMIC_SEGMENT,
});

/** Binds a memory window to a part of a region. */
export const BindSegment = struct({
  name: 'arbel.bindSegment',
  label: 'arbelprm_wqe_segment_bind',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: 'Arbel bind segment, as in MT25218_PRM.h',
  fields: BIND_SEGMENT,
});

/** Registers a list of pages under a key. */
export const FastRegistrationSegment = struct({
  name: 'arbel.fastRegistrationSegment',
  label: 'arbelprm_fast_registration_segment',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: 'Arbel fast registration segment, as in MT25218_PRM.h',
  fields: FAST_REGISTRATION_SEGMENT,
});

/** Invalidates a key. */
export const LocalInvalidateSegment = struct({
  name: 'arbel.localInvalidateSegment',
  label: 'arbelprm_local_invalidate_segment',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: 'Arbel local invalidate segment, as in MT25218_PRM.h',
  fields: LOCAL_INVALIDATE_SEGMENT,
});

/** One entry of a gather or scatter list. */
export const DataSegment = struct({
  name: 'arbel.dataSegment',
  label: 'arbelprm_wqe_segment_data_ptr',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Arbel data segment, as in MT25218_PRM.h',
  fields: DATA_SEGMENT,
});

/** The first 16 bytes of inline data, as the PRM draws them. A split WQE has `InlineHeader` instead. */
export const InlineDataSegment = struct({
  name: 'arbel.inlineDataSegment',
  label: 'arbelprm_wqe_segment_data_inline',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Arbel inline data segment, as in MT25218_PRM.h',
  fields: INLINE_DATA_SEGMENT,
});

/** Precedes data that is in the WQE itself. */
export const InlineHeader = struct({
  name: 'arbel.inlineHeader',
  label: 'mthca_inline_seg',
  size: 4,
  bitOrder: 'dword-lsb',
  doc: "Arbel inline header, as in rdma-core's mthca/wqe.h",
  fields: INLINE_HEADER,
});
