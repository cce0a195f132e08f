import { McMemberRecord, SaStatus, SwitchInfo } from '@ibkit/mad';
import { MAX_UNICAST_LID, PERMISSIVE_LID } from '@ibkit/packet';
import { isZero } from '../bytes.js';
import { type Directory, gidOf } from '../directory.js';
import { type KnownPort, SUBNET_PREFIX, SUBNET_TIMEOUT } from '../subnet.js';
import type { SaRequest } from './records.js';
import { capacityOf, select } from './selectors.js';

const LINK_LOCAL = 2;

/** The record of the group that a join asks to create, with no MLID yet; or the status to refuse with. */
export function describeNewGroup(
  { query, subnet }: SaRequest,
  port: KnownPort,
): Uint8Array | number {
  if (!query.has('qKey', 'pKey', 'sl', 'flowLabel', 'trafficClass')) {
    return SaStatus.insufficientComponents;
  }
  const asked = McMemberRecord.decode(query.given());
  const { mgid, qKey, pKey, sl, flowLabel, trafficClass, hopLimit } = asked;
  // If it can be, the group is one that every host can join.
  const hosts = [port, ...subnet.endPorts.filter(({ peer }) => peer)];
  const [forAll, forPort] = [hosts, [port]].map((ports) =>
    select(query, asked, { ...capacityOf(ports), packetLifeTime: SUBNET_TIMEOUT }),
  );
  const qualities = forAll ?? forPort;
  if (!qualities) return SaStatus.requestInvalid;
  const scope = isZero(mgid) ? asked.scope || LINK_LOCAL : mgid[1]! & 0x0f;
  const group = { qKey, pKey, sl, flowLabel, trafficClass, hopLimit, scope };
  return McMemberRecord.encode({ ...group, ...qualities });
}

/** Transient, with the signature 0xa01b of an administrator's own, and the start of the prefix. */
export function madeUpMgid(scope: number, serial: number): Uint8Array {
  return gidOf(
    BigInt(serial),
    (BigInt(0xff10a01b + (scope << 16)) << 32n) | (SUBNET_PREFIX >> 32n),
  );
}

/** The groups that the smallest switch has room for. */
export function multicastCapacity({ nodes }: Directory): number {
  let room = PERMISSIVE_LID - MAX_UNICAST_LID - 1;
  for (const { switchInfo } of nodes.values()) {
    if (switchInfo) room = Math.min(room, SwitchInfo.get.multicastFdbCap(switchInfo));
  }
  return room;
}
