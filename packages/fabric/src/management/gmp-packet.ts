import { checkKeys, type Input, type KeyTable, type Value } from '@ibkit/codec';
import { MAD_OFFSET, MAD_SIZE } from '@ibkit/mad';
import { Bth, CRC_SIZE, Deth, Grh, Lrh, Opcode, writeHeaders } from '@ibkit/packet';
import type { Frame } from '../link/frame.js';
import { bthOffset } from '../link/peek.js';
import type { Port } from '../port.js';
import { PARTITION_BITS } from '../ports/keys.js';

/** The Q_Key of every QP 1. */
export const GSI_Q_KEY = 0x8001_0000;

/** Where a MAD goes. */
export interface GmpAddress {
  /** The other port's LID. */
  readonly lid: number;
  /** 1 unless given. */
  readonly qp?: number | undefined;
  /** That of QP 1, 0x80010000, unless given. */
  readonly qKey?: number | undefined;
  /** 0 unless given. */
  readonly sl?: number | undefined;
  /** The port's key for the default partition, or else its first, unless given. */
  readonly pKey?: number | undefined;
  /** Which of the port's LIDs it comes from; the first unless given. */
  readonly pathBits?: number | undefined;
  /** A global route header to send with it. None unless given. */
  readonly grh?: Input<typeof Grh> | undefined;
}

/** Where a MAD came from. It is also the address for the answer, to be sent from `port`. */
export interface GmpSender extends GmpAddress {
  /** The port that it was for: port 0, on a switch. */
  readonly port: Port;
  /** The sender's queue pair. */
  readonly qp: number;
  /** The service level that it came on. */
  readonly sl: number;
  /** The entry of the port's own table that let it in. */
  readonly pKey: number;
  /** Which of the port's LIDs it was sent to, from 0. */
  readonly pathBits: number;
  /** The one that it came with, turned round. */
  readonly grh: Value<typeof Grh> | undefined;
}

const ADDRESS: KeyTable<GmpSender> = {
  lid: true,
  qp: true,
  qKey: true,
  sl: true,
  pKey: true,
  pathBits: true,
  grh: true,
  port: true,
};

export function gmpFrame(port: Port, mad: Uint8Array, to: GmpAddress, psn: number): Frame {
  checkKeys("a MAD's address", to, ADDRESS);
  const { lid, qp = 1, qKey = GSI_Q_KEY, sl = 0, pathBits = 0, grh } = to;
  const headers = {
    lrh: { vl: port.number === 0 ? 0 : port.vlFor(sl), sl, slid: port.lid | pathBits, dlid: lid },
    grh,
    bth: { opcode: Opcode.udSendOnly, pKey: to.pKey ?? managementKey(port), destQp: qp, psn },
    deth: { qKey, srcQp: 1 },
  };
  const frame = port.node.fabric.allocateFrame(
    MAD_OFFSET + (grh ? Grh.size : 0) + MAD_SIZE + CRC_SIZE,
  );
  frame.buffer.set(mad, writeHeaders(headers, MAD_SIZE, frame.buffer));
  return frame;
}

function managementKey({ pKeys }: Port): number {
  return pKeys.find((pKey) => (pKey & PARTITION_BITS) === PARTITION_BITS) ?? pKeys[0] ?? 0;
}

/** Checks a packet for QP 1, and reports a wrong key. `undefined` if it is to be dropped. */
export function readGmp(
  port: Port,
  frame: Frame,
): { mad: Uint8Array; from: GmpSender } | undefined {
  const { buffer, length } = frame;
  const bthAt = bthOffset(frame);
  const madAt = bthAt + Bth.size + Deth.size;
  const { opcode, transportVersion, pKey } = Bth.decode(buffer, bthAt);
  const isMad = opcode === Opcode.udSendOnly && length === madAt + MAD_SIZE + CRC_SIZE;
  const { slid, dlid, sl } = Lrh.decode(buffer);
  if (!isMad || transportVersion !== 0 || !port.hasLid(dlid) || !frame.hasValidIcrc())
    return undefined;

  const { qKey, srcQp } = Deth.decode(buffer, bthAt + Bth.size);
  const ownKey = port.pKeys[port.pKeyIndex(pKey)];
  if (ownKey === undefined) port.reportBadPKey(frame);
  else if (qKey !== GSI_Q_KEY) port.reportBadQKey(frame);
  if (ownKey === undefined || qKey !== GSI_Q_KEY) return undefined;

  const given = bthAt > Lrh.size ? Grh.decode(buffer, Lrh.size) : undefined;
  const grh = given && { ...given, sgid: given.dgid, dgid: given.sgid };
  const pathBits = dlid & ((1 << port.lmc) - 1);
  return {
    mad: buffer.slice(madAt, madAt + MAD_SIZE),
    from: { port, lid: slid, qp: srcQp, sl, pKey: ownKey, pathBits, grh },
  };
}
