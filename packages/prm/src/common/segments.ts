import { flag, reserved, uint } from '@ibkit/codec';
import { shiftedAddress } from './formats.js';

/** The `lkey` that ends a receive WQE's scatter list early. */
export const END_OF_LIST_KEY = 0x100;

export const RD_SEGMENT = {
  destQp: uint(24, { hex: true, label: 'destination_qp' }),
  reserved24: reserved(8),
  qKey: uint(32, { hex: true, label: 'q_key' }),
  reserved64: reserved(64),
};

export const REMOTE_ADDRESS_SEGMENT = {
  address: uint(64, { hex: true, label: 'remote_virt_addr' }),
  rkey: uint(32, { hex: true }),
  reserved96: reserved(32),
};

export const ATOMIC_SEGMENT = {
  swapOrAdd: uint(64, { hex: true, label: 'swap_add' }),
  compare: uint(64, { hex: true }),
};

export const BIND_SEGMENT = {
  reserved0: reserved(29),
  remoteRead: flag({ label: 'rr' }),
  remoteWrite: flag({ label: 'rw' }),
  atomic: flag({ label: 'a' }),
  reserved32: reserved(30),
  zeroBased: flag({ label: 'zb' }),
  type2: flag({ label: 'type', doc: 'A type 2 memory window' }),
  newRkey: uint(32, { hex: true, label: 'new_rkey' }),
  regionLkey: uint(32, { hex: true, label: 'region_lkey' }),
  address: uint(64, { hex: true, label: 'start_address' }),
  length: uint(64),
};

export const FAST_REGISTRATION_SEGMENT = {
  reserved0: reserved(27),
  localRead: flag({ label: 'lr' }),
  localWrite: flag({ label: 'lw' }),
  remoteRead: flag({ label: 'rr' }),
  remoteWrite: flag({ label: 'rw' }),
  atomic: flag({ label: 'a' }),
  pageListHigh: uint(32, { hex: true, label: 'pbl_ptr_63_32' }),
  key: uint(32, { hex: true, label: 'mem_key' }),
  logPageSize: uint(5, { label: 'page_size', doc: 'In units of 4 KiB' }),
  reserved101: reserved(2),
  zeroBased: flag({ label: 'zb' }),
  pageListLow: uint(24, { hex: true, format: shiftedAddress(8), label: 'pbl_ptr_31_8' }),
  address: uint(64, { hex: true, label: 'start_address' }),
  length: uint(64, { label: 'reg_len' }),
};

export const LOCAL_INVALIDATE_SEGMENT = {
  reserved0: reserved(64),
  keyLow: uint(24, { hex: true, label: 'mem_key' }),
  keyHigh: uint(8, { hex: true, doc: 'Reserved in the PRM, but mlx4 drivers write all 32 bits' }),
  reserved96: reserved(160),
};

export const DATA_SEGMENT = {
  byteCount: uint(31, { label: 'byte_count' }),
  inline: flag({
    label: 'always0',
    doc: 'The data follows here, in place of a key and an address',
  }),
  lkey: uint(32, { hex: true, label: 'l_key' }),
  address: uint(64, { hex: true, label: 'local_address' }),
};

export const INLINE_DATA_SEGMENT = {
  byteCount: uint(10, { label: 'byte_count' }),
  reserved10: reserved(21),
  inline: flag({ label: 'always1' }),
  data: uint(24, { hex: true }),
  reserved56: reserved(72),
};

export const INLINE_HEADER = {
  byteCount: uint(10, { label: 'byte_count' }),
  reserved10: reserved(21),
  inline: flag(),
};

export const MASKED_ATOMIC_SEGMENT = {
  swapOrAdd: uint(64, { hex: true, label: 'swap_add' }),
  compare: uint(64, { hex: true }),
  swapOrAddMask: uint(64, { hex: true, label: 'swap_add_mask' }),
  compareMask: uint(64, { hex: true, label: 'compare_mask' }),
};
