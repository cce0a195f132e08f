// Between libibumad's addresses, which have indexes into a port's tables, and those of the wire.
import type { Input, Value } from '@ibkit/codec';
import type { GmpAddress, Port } from '@ibkit/fabric';
import type { UmadReceived, UmadSend } from './messages.js';

const GID_SIZE = 16;

function gidOf(port: Port, guid: bigint): Buffer {
  const gid = Buffer.alloc(GID_SIZE);
  gid.writeBigUInt64BE(port.gidPrefix);
  gid.writeBigUInt64BE(guid, GID_SIZE / 2);
  return gid;
}

/** A Q_Key with this bit stands for the queue pair's own. */
const OWN_Q_KEY = 0x8000_0000;

/** As on an adapter, bits that a field has no room for are dropped. */
export function wireAddress(port: Port, given: Value<typeof UmadSend>): GmpAddress {
  const { lid, qKey, hopLimit, trafficClass } = given;
  return {
    lid,
    qp: given.qp & 0xffffff,
    qKey: qKey & OWN_Q_KEY ? undefined : qKey,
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

export function programAddress(port: Port, peer: GmpAddress): Input<typeof UmadReceived> {
  const { lid, qp = 0, sl = 0, pathBits = 0, pKey, grh } = peer;
  const pKeyIndex = pKey === undefined ? 0 : Math.max(port.pKeys.indexOf(pKey), 0);
  const address = { lid, qp, sl, pathBits, pKeyIndex };
  if (!grh) return address;
  const { hopLimit = 0, trafficClass = 0, flowLabel = 0, sgid, dgid } = grh;
  const ownIndex = port.guids.findIndex((guid) => gidOf(port, guid).equals(Buffer.from(sgid!)));
  const gidIndex = Math.max(ownIndex, 0);
  return { ...address, hasGrh: 1, gidIndex, hopLimit, trafficClass, flowLabel, gid: dgid! };
}
