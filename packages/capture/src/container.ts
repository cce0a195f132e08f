// What the three file formats have in common.
import type { CapturedPacket, LinkType } from './packet.js';

export const NS_PER_SECOND = 1_000_000_000n;

/** The most that Wireshark takes in one packet. */
export const MAX_PACKET_SIZE = 262144;

export type Frame = Omit<CapturedPacket, 'index'>;

/** Where a format's reader reports. */
export interface FrameSink {
  /** Counts a frame, which is `undefined` if it is of a kind that cannot hold RDMA. */
  frame(frame: Frame | undefined): void;
  fail(reason: string): never;
}

/** A file is a run of units: headers, records or blocks. */
export interface UnitReader {
  /** The bytes that `sizeOf` needs. */
  readonly prefixSize: number;
  /** The checked size of the unit at `at`, which is `prefixSize` at least. */
  sizeOf(bytes: Uint8Array, at: number): number;
  read(unit: Uint8Array): void;
}

/** Nanoseconds since 1970, in two parts that are each exact. */
export interface Timestamp {
  readonly seconds: number;
  readonly nanoseconds: number;
}

export interface UnitWriter {
  readonly fileHeader: Uint8Array;
  /** The bytes that go before a packet. */
  readonly headerSize: number;
  /** Frames the `length` bytes at `at + headerSize`, and returns where the record ends. */
  wrap(into: Uint8Array, at: number, length: number, time: Timestamp): number;
}

/** The numbers of tcpdump.org's registry of link types. */
export const LINK_TYPE_NUMBERS = {
  ethernet: 1,
  rawIp: 101,
  linuxCooked: 113,
  erf: 197,
  infiniband: 247,
  linuxCooked2: 276,
} as const;

/** IPv4 alone, IPv6 alone, and the numbers that some systems write for either. */
const OTHER_RAW_IP = [228, 229, 12, 14];

const ENCAPSULATIONS = new Map<number, string>([
  ...Object.entries(LINK_TYPE_NUMBERS).map(([name, number]) => [number, name] as const),
  ...OTHER_RAW_IP.map((number) => [number, 'rawIp'] as const),
]);

export type Encapsulation = LinkType | 'erf';

export function encapsulationOf(number: number): Encapsulation | undefined {
  return ENCAPSULATIONS.get(number) as Encapsulation | undefined;
}
