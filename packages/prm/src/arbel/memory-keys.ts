import { flag, reserved, struct, uint } from '@ibkit/codec';
import { shiftedAddress } from '../common/formats.js';

/** An entry of the memory protection table: what a key gives access to. */
export const MemoryKeyContext = struct({
  name: 'arbel.memoryKeyContext',
  label: 'arbelprm_mpt',
  size: 64,
  bitOrder: 'dword-lsb',
  doc: 'Arbel memory key context, as in MT25218_PRM.h',
  fields: {
    reserved0: reserved(8),
    isRegion: flag({ label: 'r_w', doc: 'Not a window' }),
    physical: flag({ label: 'pa' }),
    localRead: flag({ label: 'lr' }),
    localWrite: flag({ label: 'lw' }),
    remoteRead: flag({ label: 'rr' }),
    remoteWrite: flag({ label: 'rw' }),
    atomic: flag({ label: 'a' }),
    bindable: flag({ label: 'eb' }),
    reserved16: reserved(12),
    status: uint(4, { hex: true, doc: '0xf if software owns it' }),
    logPageSize: uint(5, { label: 'page_size', doc: 'In units of 4 KiB' }),
    reserved37: reserved(2),
    type2: flag({ label: 'type', doc: 'A type 2 memory window' }),
    qpn: uint(24, { hex: true }),
    key: uint(32, { hex: true, label: 'mem_key', doc: 'With its low byte rotated to the top' }),
    pd: uint(24, { hex: true, doc: 'Protection domain' }),
    reserved120: reserved(1),
    invalidatable: flag({ label: 'ei' }),
    zeroBased: flag({ label: 'zb' }),
    fastRegistration: flag({ label: 'fre' }),
    remoteAccess: flag({ label: 'rae' }),
    reserved125: reserved(3),
    address: uint(64, { hex: true, label: 'start_address' }),
    length: uint(64, { label: 'reg_wnd_len' }),
    regionKey: uint(32, { hex: true, label: 'lkey', doc: 'Of a window' }),
    windowCount: uint(32, { label: 'win_cnt' }),
    reserved320: reserved(32),
    mttAddressHigh: uint(6, { hex: true, label: 'mtt_adr_h' }),
    reserved358: reserved(29),
    mttAddressLow: uint(29, { hex: true, format: shiftedAddress(3), label: 'mtt_adr_l' }),
    mttSize: uint(32, { label: 'mtt_sz' }),
    reserved448: reserved(64),
  },
});

/** An entry of the memory translation table: one page. */
export const MttEntry = struct({
  name: 'arbel.mttEntry',
  label: 'arbelprm_mtt',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: 'Arbel MTT entry, as in MT25218_PRM.h',
  fields: {
    addressHigh: uint(32, { hex: true, label: 'ptag_h' }),
    present: flag({ label: 'p' }),
    reserved33: reserved(11),
    addressLow: uint(20, { hex: true, format: shiftedAddress(12), label: 'ptag_l' }),
  },
});
