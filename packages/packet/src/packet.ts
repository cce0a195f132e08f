// What the parsers return.
import type { Value } from '@ibkit/codec';
import type { FlowControl } from './flow-control.js';
import type {
  Aeth,
  AtomicAckEth,
  AtomicEth,
  Bth,
  Cnp,
  Deth,
  Feth,
  Grh,
  Ieth,
  ImmDt,
  Lrh,
  Rdeth,
  Reth,
  Rwh,
  Xrceth,
} from './headers.js';
import type { Layer } from './layer.js';
import type {
  Ethernet,
  Ipv4,
  Ipv6,
  LinuxCooked,
  LinuxCooked2,
  Udp,
  Vlan,
} from './network-headers.js';

/** A CRC as a packet carries it. */
export interface CheckedCrc {
  value: number;
  valid: boolean;
}

/** Why a packet could not be read to its end, or how it contradicts itself. */
export interface PacketProblem {
  /** The byte at which reading stopped, or that of the field at fault. */
  offset: number;
  message: string;
  /** The bytes end early, as opposed to saying something impossible or unknown. */
  truncated: boolean;
}

/** As much of a packet as could be read. */
export interface Packet {
  /** Where each header below lies, in wire order. No two have the same name. */
  layers: Layer[];
  ethernet?: Value<typeof Ethernet>;
  linuxCooked?: Value<typeof LinuxCooked>;
  linuxCooked2?: Value<typeof LinuxCooked2>;
  vlan?: Value<typeof Vlan>;
  /** The second tag. Any more are named `innerVlan2`, `innerVlan3` and so on. */
  innerVlan?: Value<typeof Vlan>;
  flowControl?: Value<typeof FlowControl>;
  lrh?: Value<typeof Lrh>;
  rwh?: Value<typeof Rwh>;
  grh?: Value<typeof Grh>;
  ipv4?: Value<typeof Ipv4>;
  ipv6?: Value<typeof Ipv6>;
  udp?: Value<typeof Udp>;
  bth?: Value<typeof Bth>;
  rdeth?: Value<typeof Rdeth>;
  deth?: Value<typeof Deth>;
  xrceth?: Value<typeof Xrceth>;
  feth?: Value<typeof Feth>;
  reth?: Value<typeof Reth>;
  atomicEth?: Value<typeof AtomicEth>;
  aeth?: Value<typeof Aeth>;
  atomicAckEth?: Value<typeof AtomicAckEth>;
  immDt?: Value<typeof ImmDt>;
  ieth?: Value<typeof Ieth>;
  cnp?: Value<typeof Cnp>;
  /** Without padding; of a cut-off packet, the part that is there. It shares the memory of the bytes parsed. */
  payload?: Uint8Array;
  /** Where the payload starts in the bytes parsed. */
  payloadOffset?: number;
  /** Raw packets have none. */
  icrc?: CheckedCrc;
  /** RoCE packets have none. */
  vcrc?: CheckedCrc;
  /** Of a link packet. */
  lpcrc?: CheckedCrc;
  problem?: PacketProblem;
}
