// The part that native and RoCE packets share: from the BTH through the padding.
import { ArgumentError, type Input, type Layout } from '@ibkit/codec';
import {
  Aeth,
  AtomicAckEth,
  AtomicEth,
  Bth,
  Cnp,
  Dcceth,
  Dceth,
  Deth,
  EXTENDED_LAYOUTS,
  type ExtendedHeader,
  Feth,
  Ieth,
  ImmDt,
  Rdeth,
  Reth,
  Xrceth,
} from './headers.js';
import { DEFAULT_P_KEY } from './link-layer.js';
import { describeDcOpcode, describeOpcode, type OpcodeDescription } from './opcodes.js';

/**
 * The BTH and what follows it. The pad count and the P_Key are filled in where they are left out, as
 * are the headers that the opcode calls for. Whatever is given is sent, legal or not. A `dceth`
 * makes a packet with an RD opcode a DC one.
 */
export interface TransportHeaders {
  /** Base transport header. */
  readonly bth: Input<typeof Bth>;
  /** The header of a Dynamically Connected packet. */
  readonly dceth?: Input<typeof Dceth> | undefined;
  /** The header of a DC Connect. */
  readonly dcceth?: Input<typeof Dcceth> | undefined;
  /** The end-to-end context of a reliable datagram. */
  readonly rdeth?: Input<typeof Rdeth> | undefined;
  /** A datagram's Q_Key and source queue pair. */
  readonly deth?: Input<typeof Deth> | undefined;
  /** The shared receive queue of an XRC request. */
  readonly xrceth?: Input<typeof Xrceth> | undefined;
  /** What a FLUSH is to make visible or persistent. */
  readonly feth?: Input<typeof Feth> | undefined;
  /** The address, R_Key and length of a read or write. */
  readonly reth?: Input<typeof Reth> | undefined;
  /** The address, R_Key and operands of an atomic request. */
  readonly atomicEth?: Input<typeof AtomicEth> | undefined;
  /** An ACK or a NAK. */
  readonly aeth?: Input<typeof Aeth> | undefined;
  /** The value that an atomic request found. */
  readonly atomicAckEth?: Input<typeof AtomicAckEth> | undefined;
  /** Immediate data. */
  readonly immDt?: Input<typeof ImmDt> | undefined;
  /** The R_Key that a send invalidates. */
  readonly ieth?: Input<typeof Ieth> | undefined;
  /** The body of a congestion notification. */
  readonly cnp?: Input<typeof Cnp> | undefined;
}

/** The size of the BTH and every extended header together. */
export const MOST_TRANSPORT_BYTES: number = Object.values(EXTENDED_LAYOUTS).reduce(
  (sum, { size }) => sum + size,
  Bth.size,
);

export const padded = (length: number): number => length + (-length & 3);

type Needs = Readonly<Record<ExtendedHeader, boolean>>;
const needsByOpcode: (Needs | undefined)[] = Array.from({ length: 256 });

function needsOf(opcode: OpcodeDescription | undefined): Needs {
  const required: readonly string[] = opcode?.headers ?? [];
  const entries = Object.keys(EXTENDED_LAYOUTS).map((name) => [name, required.includes(name)]);
  return Object.fromEntries(entries);
}

function put(layout: Layout, header: object | undefined, into: Uint8Array, at: number): number {
  layout.encode((header ?? {}) as Input<Layout>, into, at);
  return at + layout.size;
}

/** Writes the headers and the padding, and returns the offset at which the payload belongs. */
export function writeTransport(
  given: TransportHeaders,
  payloadLength: number,
  into: Uint8Array,
  bthAt: number,
): number {
  const { bth } = given;
  // A misspelt member of `Opcode` is undefined, and would be sent as Send First.
  if (bth && bth.opcode === undefined && 'opcode' in bth)
    throw new ArgumentError('bth.opcode is undefined; check the spelling of its name in Opcode');
  Bth.encode(bth, into, bthAt);
  if (bth.padCount === undefined) Bth.set.padCount(into, bthAt, -payloadLength & 3);
  if (bth.pKey === undefined) Bth.set.pKey(into, bthAt, DEFAULT_P_KEY);

  const opcode = Bth.get.opcode(into, bthAt);
  needsByOpcode[opcode] ??= needsOf(describeOpcode(opcode));
  const isDc = given.dceth && describeOpcode(opcode)?.transport === 'rd';
  const needs = isDc
    ? needsOf(describeDcOpcode(opcode, Bth.get.solicited(into, bthAt)))
    : needsByOpcode[opcode];
  let at = bthAt + Bth.size;
  // Spelled out, since a loop over the names would cost more than all the rest of a packet.
  if (given.dceth) at = put(Dceth, given.dceth, into, at);
  if (given.dcceth || needs.dcceth) at = put(Dcceth, given.dcceth, into, at);
  if (given.rdeth || needs.rdeth) at = put(Rdeth, given.rdeth, into, at);
  if (given.deth || needs.deth) at = put(Deth, given.deth, into, at);
  if (given.xrceth || needs.xrceth) at = put(Xrceth, given.xrceth, into, at);
  if (given.feth || needs.feth) at = put(Feth, given.feth, into, at);
  if (given.reth || needs.reth) at = put(Reth, given.reth, into, at);
  if (given.atomicEth || needs.atomicEth) at = put(AtomicEth, given.atomicEth, into, at);
  if (given.aeth || needs.aeth) at = put(Aeth, given.aeth, into, at);
  if (given.atomicAckEth || needs.atomicAckEth)
    at = put(AtomicAckEth, given.atomicAckEth, into, at);
  if (given.immDt || needs.immDt) at = put(ImmDt, given.immDt, into, at);
  if (given.ieth || needs.ieth) at = put(Ieth, given.ieth, into, at);
  if (given.cnp || needs.cnp) at = put(Cnp, given.cnp, into, at);

  for (let i = payloadLength; i < padded(payloadLength); i++) into[at + i] = 0;
  return at;
}
