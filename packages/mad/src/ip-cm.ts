import { bytes, reserved, struct, uint } from '@ibkit/codec';
import { formatGid } from '@ibkit/packet';
import { hexText } from './words.js';

const PORT_SPACES: Readonly<Record<number, string>> = { 2: 'IPoIB', 6: 'TCP', 17: 'UDP', 63: 'IB' };

export function isIpService(serviceId: bigint): boolean {
  return serviceId >> 24n === 1n;
}

/** The port that rdma_cm listens on, if the service ID is one of its own. */
export function formatServiceId(serviceId: bigint): string {
  if (!isIpService(serviceId)) return '';
  const space = Number((serviceId >> 16n) & 0xffn);
  return `${PORT_SPACES[space] ?? `protocol ${hexText(space, 2)}`} port ${serviceId & 0xffffn}`;
}

const address = bytes(16, {
  format(value: Uint8Array): string {
    // An IPv4 address takes the last four bytes. None starts with 0, unlike ::1.
    const isIpv4 = value.findIndex((byte) => byte !== 0) === 12;
    return isIpv4 ? value.subarray(12).join('.') : formatGid(value);
  },
});

/** What rdma_cm puts first in the private data of a request. */
export const IpCmHeader = struct({
  name: 'ipCm',
  size: 36,
  doc: 'RDMA IP CM private data (IBA annex A11)',
  fields: {
    majorVersion: uint(4),
    minorVersion: uint(4),
    ipVersion: uint(4),
    reserved12: reserved(4),
    sourcePort: uint(16),
    sourceAddress: address,
    destinationAddress: address,
  },
});
