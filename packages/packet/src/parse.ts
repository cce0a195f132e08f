import { CRC_SIZE, Icrc, icrc, Vcrc, vcrc } from './checksums.js';
import { FlowControl, lpcrc } from './flow-control.js';
import { Grh, LinkNextHeader, Lrh, Rwh } from './headers.js';
import { bthOffset, declaredLength, VCRC_SIZE } from './link-layer.js';
import { Ipv6 } from './network-headers.js';
import type { Packet } from './packet.js';
import { type LengthField, PacketReader } from './packet-reader.js';
import { padded } from './write-transport.js';

const LRH_LENGTH: LengthField = { claim: 'the LRH says', offset: Lrh.offsetOf('packetLength') };

/** Reads a packet that starts with its LRH. Bad bytes give a `problem`, never an exception. */
export function parsePacket(bytes: Uint8Array): Packet {
  return readPacket(new PacketReader(bytes));
}

export function readPacket(reader: PacketReader): Packet {
  const { bytes, packet, wireLength } = reader;
  if (!reader.header(Lrh)) return packet;
  const length = declaredLength(bytes);
  const bthAt = bthOffset(bytes);
  if (!(bthAt ? readTransport(reader, length, bthAt) : readRaw(reader, length))) return packet;
  if (length <= bytes.length) {
    const value = Vcrc.get.value(bytes, length - VCRC_SIZE);
    packet.vcrc = { value, valid: value === vcrc(bytes, length) };
  }
  if (length < wireLength) reader.fail(length, `${wireLength - length} bytes follow the VCRC`);
  return packet;
}

function readTransport(reader: PacketReader, length: number, bthAt: number): boolean {
  const { bytes, packet } = reader;
  const hasGrh = bthAt > reader.at;
  if (hasGrh && !reader.header(Grh)) return !packet.problem && reader.reaches(length, LRH_LENGTH);
  if (!reader.transport(length, CRC_SIZE, LRH_LENGTH)) return false;
  if (length - VCRC_SIZE <= bytes.length) {
    const value = Icrc.get.value(bytes, length - CRC_SIZE);
    packet.icrc = { value, valid: value === icrc(bytes, length) };
  }
  if (hasGrh) reader.checkGrh(Lrh.size, length - VCRC_SIZE);
  reader.checkOpcode();
  return true;
}

function readRaw(reader: PacketReader, length: number): boolean {
  const { packet } = reader;
  if (!reader.header(packet.lrh!.lnh === LinkNextHeader.raw ? Rwh : Ipv6))
    return !packet.problem && reader.reaches(length, LRH_LENGTH);
  // With no pad count, only an IPv6 header can tell the payload from the padding.
  const room = length - VCRC_SIZE - reader.at;
  const claimed = packet.ipv6?.payloadLength ?? room;
  const trailerSize = Math.max(0, room - claimed) + VCRC_SIZE;
  if (!reader.payload(reader.at, length, trailerSize, LRH_LENGTH)) return false;
  if (padded(claimed) !== room) {
    const reason = `the IPv6 header says that ${claimed} bytes follow it, but the LRH leaves ${room}`;
    reader.fail(Lrh.size + Ipv6.offsetOf('payloadLength'), reason);
  }
  return true;
}

/** Reads a flow control link packet. Bad bytes give a `problem`, never an exception. */
export function parseLinkPacket(bytes: Uint8Array): Packet {
  return readLinkPacket(new PacketReader(bytes));
}

export function readLinkPacket(reader: PacketReader): Packet {
  const { bytes, packet, wireLength } = reader;
  if (!reader.header(FlowControl)) return packet;
  const { operand, lpcrc: value } = packet.flowControl!;
  packet.lpcrc = { value, valid: value === lpcrc(bytes) };
  if (typeof operand === 'number') reader.fail(0, `operand ${operand} is reserved`);
  const extra = wireLength - FlowControl.size;
  if (extra > 0) reader.fail(FlowControl.size, `${extra} bytes follow the LPCRC`);
  return packet;
}
