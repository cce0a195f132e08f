// mlx5 binds and invalidates memory windows by editing their keys with a UMR WQE.
import { mlx5 } from '@ibkit/prm';
import type { SendWork } from '../../common/work.js';
import { accessFlags, accessOf } from '../window-access.js';

const { BLOCK_SIZE, ControlSegment, KlmEntry, MemoryKeyContext, UmrControlSegment } = mlx5;

/** Its one translation is padded to a block. */
export const UMR_WQE_SIZE: number =
  ControlSegment.size + UmrControlSegment.size + MemoryKeyContext.size + BLOCK_SIZE;

/** Bits of the control segment's mask: the key's low byte and `free`; its QPN; its range and rights. */
const CHANGES_KEY = 0x2000_2000n;
const CHANGES_QPN = 0x4000n;
const CHANGES_RANGE = 0x3c_0041n;
const ANY_QPN = 0xffffff;

export function writeUmr(work: SendWork, qpn: number, wqe: Uint8Array, at: number): number {
  const { binding } = work;
  const isType2 = binding?.type !== 1;
  const binds = binding !== undefined && binding.target.length > 0;
  const control = {
    inline: true,
    useOffset: true,
    checkFree: isType2 && binds ? 1 : 0,
    checkQpn: isType2 && !binds,
    translationsSize: binds ? BLOCK_SIZE / KlmEntry.size : 0,
    mask: CHANGES_KEY | (isType2 ? CHANGES_QPN : 0n) | (binds ? CHANGES_RANGE : 0n),
  };
  UmrControlSegment.encode(control, wqe, at);
  const contextAt = at + UmrControlSegment.size;
  const end = contextAt + MemoryKeyContext.size;
  const keyTag = (binding?.key ?? 0) & 0xff;
  if (!binds) {
    MemoryKeyContext.encode({ free: true, qpn: ANY_QPN, keyTag }, wqe, contextAt);
    return end;
  }
  const { address, length, key } = binding.target;
  const context = {
    ...accessFlags(binding.access),
    qpn: isType2 ? qpn : ANY_QPN,
    keyTag,
    address: binding.zeroBased ? 0n : address,
    length,
  };
  MemoryKeyContext.encode(context, wqe, contextAt);
  wqe.fill(0, end, end + BLOCK_SIZE);
  KlmEntry.encode({ byteCount: length, key, address }, wqe, end);
  return end + BLOCK_SIZE;
}

/** `key` is the one to edit. False for any UMR but those that a window needs. */
export function readUmr(
  work: SendWork,
  key: number,
  wqe: Uint8Array,
  at: number,
  size: number,
): boolean {
  const contextAt = at + UmrControlSegment.size;
  const end = contextAt + MemoryKeyContext.size;
  const { inline, mask } = UmrControlSegment.decode(wqe, at);
  const context = MemoryKeyContext.decode(wqe, contextAt);
  if (!inline || size < (context.free ? end : end + KlmEntry.size)) return false;
  const type = mask & CHANGES_QPN ? 2 : 1;
  if (context.free && type === 2) {
    work.operation = 'localInvalidate';
    work.invalidate = key;
    return true;
  }
  const entry = KlmEntry.decode(wqe, end);
  const length = context.free ? 0 : entry.byteCount;
  work.operation = 'bindWindow';
  work.binding = {
    key: (key >>> 8) * 256 + context.keyTag,
    type,
    target: { address: entry.address, length, key: entry.key },
    access: accessOf(context),
    zeroBased: length > 0 && context.address !== entry.address,
  };
  return true;
}
