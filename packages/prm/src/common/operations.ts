import type { Layout } from '@ibkit/codec';
import { CONNECTX_OPCODES as Opcode } from './opcodes.js';

/** By opcode, the segments between those of the transport and the gather list. */
export type Operations = Readonly<Record<number, Readonly<Record<string, Layout>>>>;

/** The operations that every family lays out alike. */
export function commonOperations(remoteAddress: Layout, atomic: Layout): Operations {
  return {
    [Opcode.send]: {},
    [Opcode.sendWithImmediate]: {},
    [Opcode.write]: { remoteAddress },
    [Opcode.writeWithImmediate]: { remoteAddress },
    [Opcode.read]: { remoteAddress },
    [Opcode.compareSwap]: { remoteAddress, atomic },
    [Opcode.fetchAdd]: { remoteAddress, atomic },
  };
}

/** Those of ConnectX and all its successors. */
export function connectXOperations(
  remoteAddress: Layout,
  atomic: Layout,
  maskedAtomic: Layout,
): Operations {
  return {
    ...commonOperations(remoteAddress, atomic),
    [Opcode.sendWithInvalidate]: {},
    [Opcode.lso]: {},
    [Opcode.maskedCompareSwap]: { remoteAddress, maskedAtomic },
    [Opcode.maskedFetchAdd]: { remoteAddress, atomic },
  };
}
