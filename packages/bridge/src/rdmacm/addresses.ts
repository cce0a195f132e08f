// IP addresses: which host has which, and their form in a sockaddr and in a connection request.
import { constants } from 'node:os';
import { bytes, reserved, uint } from '@ibkit/codec';
import { message, u16 } from '../protocol/message.js';
import { Refusal } from '../server/session.js';

/** The first host has 127.1.0.1, and each of the others the next. */
const FIRST_HOST = 0x7f01_0001;
const FAMILIES = { 4: 2, 6: 10 } as const;
/** Before an IPv4 address that is written as one of IPv6. */
const MAPPED = 0xffffn << 32n;

const Inet = message('sockaddr_in', { family: u16, port: uint(16), ip: uint(32) });
const Inet6 = message('sockaddr_in6', {
  family: u16,
  port: uint(16),
  flow: reserved(32),
  ip: bytes(16),
});
const Halves = message('halves', { high: uint(64), low: uint(64) });

export interface Address {
  readonly version: 4 | 6;
  /** 0 stands for any. */
  readonly ip: bigint;
  readonly port: number;
}

export function ipBytes(ip: bigint): Uint8Array {
  return Halves.encode({ high: ip >> 64n, low: BigInt.asUintN(64, ip) });
}

/** An IPv4 address is the last four bytes, whatever a peer has put before them. */
export function ipFrom(sixteen: Uint8Array, version: 4 | 6): bigint {
  const { high, low } = Halves.decode(sixteen);
  return version === 4 ? BigInt.asUintN(32, low) : (high << 64n) | low;
}

/** `undefined` if it is left unspecified. */
export function readSockaddr(sockaddr: Uint8Array): Address | undefined {
  const { family, port, ip } = Inet.decode(sockaddr);
  if (family === 0) return undefined;
  if (family === FAMILIES[4]) return { version: 4, ip: BigInt(ip), port };
  if (family === FAMILIES[6]) return { version: 6, ip: ipFrom(Inet6.get.ip(sockaddr), 6), port };
  throw new Refusal(constants.errno.EAFNOSUPPORT);
}

export function sockaddrOf(address: Address | undefined): Uint8Array {
  if (!address) return new Uint8Array(0);
  const { version, ip, port } = address;
  const family = FAMILIES[version];
  return version === 4
    ? Inet.encode({ family, port, ip: Number(ip) })
    : Inet6.encode({ family, port, ip: ipBytes(ip) });
}

export function ipOfHost(index: number, version: 4 | 6): bigint {
  return BigInt(FIRST_HOST + index) + (version === 6 ? MAPPED : 0n);
}

/** As people write it. */
export function addressOfHost(index: number): string {
  return ipBytes(ipOfHost(index, 4)).subarray(12).join('.');
}

/** The place of the host that would have the address, if there were hosts enough. */
export function hostIndexOf({ version, ip }: Address): number {
  return Number(ip - ipOfHost(0, version));
}

/** Whether the address is `::1`, or in 127.0.0.0/8 but outside the hosts' 127.1.0.0/16. */
export function isLoopback({ version, ip }: Address): boolean {
  if (version === 6 && ip === 1n) return true;
  const ipv4 = version === 6 ? ip - MAPPED : ip;
  return ipv4 >> 24n === 127n && ipv4 >> 16n !== BigInt(FIRST_HOST >> 16);
}

/** Linux's CM treats loopback as it does the wildcard: each means this host, and names no device. */
export function isAnyAddress(address: Address): boolean {
  return address.ip === 0n || isLoopback(address);
}
