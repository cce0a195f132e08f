import { flag, reserved, struct, uint } from '@ibkit/codec';

/** A send queue is a ring of blocks of this size. A WQE fills one or more. */
export const BLOCK_SIZE = 64;

/** Values of a control segment's `opcode`. */
export const WqeOpcode = { write: 0x08, send: 0x0a, read: 0x10 } as const;

/** The `ce` that asks for a completion on success as well as on error. */
export const ALWAYS_COMPLETE = 2;

/** The `lkey` that ends a receive WQE's scatter list early. */
export const END_OF_LIST_KEY = 0x100;

/** The first segment of every send WQE. */
export const ControlSegment = struct({
  name: 'mlx5.controlSegment',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'mlx5_wqe_ctrl_seg',
  fields: {
    opcode: uint(8, { hex: true, names: WqeOpcode }),
    wqeIndex: uint(16, { doc: 'Blocks posted before this WQE, modulo 65536' }),
    opcodeModifier: uint(8),
    ds: uint(6, { doc: 'The size of the WQE in 16-byte segments' }),
    reserved38: reserved(2),
    qpn: uint(24, { hex: true }),
    reserved64: reserved(1),
    solicited: flag(),
    ce: uint(2, { doc: 'Completion and event mode' }),
    reserved68: reserved(1),
    fenceMode: uint(3),
    streamChannel: uint(16),
    signature: uint(8),
    immediate: uint(32, { hex: true }),
  },
});

/** Follows the control segment of an RDMA WRITE or READ. */
export const RemoteAddressSegment = struct({
  name: 'mlx5.remoteAddressSegment',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'mlx5_wqe_raddr_seg',
  fields: { address: uint(64), rkey: uint(32, { hex: true }), reserved96: reserved(32) },
});

/** One entry of a gather or scatter list. */
export const DataSegment = struct({
  name: 'mlx5.dataSegment',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'mlx5_wqe_data_seg',
  fields: {
    byteCount: uint(31, { doc: '0 stands for 2 GiB' }),
    inline: flag({ doc: 'The data follows here, in place of a key and an address' }),
    lkey: uint(32, { hex: true }),
    address: uint(64),
  },
});
