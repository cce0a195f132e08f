// Between libibumad's addresses, which have indexes into a port's tables, and those of the wire.
import type { Input, Value } from '@ibkit/codec';
import type { GmpAddress, Port } from '@ibkit/fabric';
import type { UmadReceived, UmadSend } from '../protocol/umad.js';

const GID_SIZE = 16;

function gidOf(port: Port, guid: bigint): Buffer {
  const gid = Buffer.alloc(GID_SIZE);
  gid.writeBigUInt64BE(port.gidPrefix);
  gid.writeBigUInt64BE(guid, GID_SIZE / 2);
  return gid;
}

/**
 * As on an adapter, bits that a field has no room for are dropped. Linux ignores the program's Q_Key
 * and sends that of QP 1.
 */
export function wireAddress(port: Port, given: Value<typeof UmadSend>): GmpAddress {
  const { lid, hopLimit, trafficClass } = given;
  return {
    lid,
    qp: given.qp & 0xffffff,
    sl: given.sl & 0xf,
    pKey: port.pKeys[given.pKeyIndex] ?? 0,
    pathBits: given.pathBits & ((1 << port.lmc) - 1),
    grh: given.hasGrh
      ? {
          hopLimit,
          trafficClass,
          flowLabel: given.flowLabel & 0xfffff,
          sgid: gidOf(port, port.guids[given.gidIndex] ?? 0n),
          dgid: given.gid,
        }
      : undefined,
  };
}

/** What goes before a message that a program receives. */
export function receivedHeader(
  port: Port,
  { lid, qp = 0, sl = 0, pathBits = 0, pKey, grh }: GmpAddress,
  agent: number,
  status: number,
  length: number,
  fillsQueue: boolean,
): Input<typeof UmadReceived> {
  const header = {
    agent,
    status,
    length,
    fillsQueue: Number(fillsQueue),
    lid,
    qp,
    sl,
    pathBits,
    pKeyIndex: pKey === undefined ? 0 : Math.max(port.pKeys.indexOf(pKey), 0),
  };
  return grh ? { ...header, ...globalRouteOf(port, grh) } : header;
}

function globalRouteOf(
  port: Port,
  grh: NonNullable<GmpAddress['grh']>,
): Input<typeof UmadReceived> {
  const { sgid, dgid, hopLimit = 0, trafficClass = 0, flowLabel = 0 } = grh;
  const isOwnGid = (guid: bigint): boolean => gidOf(port, guid).equals(Buffer.from(sgid!));
  const gidIndex = Math.max(port.guids.findIndex(isOwnGid), 0);
  return { hasGrh: 1, gidIndex, hopLimit, trafficClass, flowLabel, gid: dgid ?? new Uint8Array(0) };
}
