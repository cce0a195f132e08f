import { enumeration, type Input, struct, uint } from '@ibkit/codec';
import { crc16 } from './crc.js';

/** A credit stands for this many bytes of receive buffer. */
export const CREDIT_BLOCK_SIZE = 64;

/** The link packet in which a port grants credits. */
export const FlowControl = struct({
  name: 'flowControl',
  size: 6,
  doc: 'Flow control link packet (IBA 7.9.4)',
  fields: {
    operand: enumeration(4, { normal: 0, init: 1 }),
    fctbs: uint(12, { doc: 'Blocks that this port has sent, modulo 4096' }),
    vl: uint(4),
    fccl: uint(12, { doc: 'Blocks that its peer may have sent in all, modulo 4096' }),
    lpcrc: uint(16, { littleEndian: true, hex: true }),
  },
});

export function lpcrc(packet: Uint8Array): number {
  return crc16(packet, FlowControl.offsetOf('lpcrc'));
}

/** Encodes a flow control packet, with the right LPCRC unless one is given. */
export function buildFlowControl(fields: Input<typeof FlowControl>): Uint8Array {
  const packet = FlowControl.encode(fields);
  if (fields.lpcrc === undefined) FlowControl.set.lpcrc(packet, 0, lpcrc(packet));
  return packet;
}

/** Whether the bytes have a link packet's size and the right LPCRC. */
export function hasValidLpcrc(packet: Uint8Array): boolean {
  return packet.length === FlowControl.size && FlowControl.get.lpcrc(packet) === lpcrc(packet);
}
