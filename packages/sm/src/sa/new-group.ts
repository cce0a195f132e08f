import { McMemberRecord, SaStatus, SwitchInfo } from '@ibkit/mad';
import { DEFAULT_P_KEY, MAX_UNICAST_LID, PERMISSIVE_LID, parseGid } from '@ibkit/packet';
import { isZero, sameBytes } from '../subnet/bytes.js';
import { type Directory, gidOf } from '../subnet/directory.js';
import { type KnownPort, SUBNET_PREFIX, SUBNET_TIMEOUT } from '../subnet/known.js';
import type { SaRequest } from './records.js';
import { capacityOf, Selector, select } from './selectors.js';

const LINK_LOCAL = 2;
const BROADCAST_MGID = 'ff12:401b:ffff::ffff:ffff';

/** An MGID's third and fourth bytes say whose it is. */
const IP_SIGNATURES = [0x401b, 0x601b];
const OWN_SIGNATURE = 0xa01b;

export function isMulticastGid(gid: Uint8Array): boolean {
  return gid[0] === 0xff;
}

const signatureOf = (mgid: Uint8Array): number => (mgid[2]! << 8) | mgid[3]!;

/** For an IPoIB group other than a broadcast group: the broadcast group of its scope and partition. */
export function broadcastMgidFor(mgid: Uint8Array): Uint8Array | undefined {
  if (!isMulticastGid(mgid) || !IP_SIGNATURES.includes(signatureOf(mgid))) return undefined;
  const broadcast = parseGid(BROADCAST_MGID);
  broadcast[1] = 0x10 | (mgid[1]! & 0x0f);
  broadcast.set(mgid.subarray(4, 6), 4);
  return sameBytes(broadcast, mgid) ? undefined : broadcast;
}

/** Not with reserved flags, unless it is IPoIB's; nor one of those that the administrator makes up. */
function mayBeAskedFor(mgid: Uint8Array): boolean {
  const signature = signatureOf(mgid);
  const hasReservedFlags = mgid[1]! >= 0x20 && !IP_SIGNATURES.includes(signature);
  const isOwn = signature === OWN_SIGNATURE && (mgid[1]! & 0x0f) === LINK_LOCAL;
  return isMulticastGid(mgid) && !hasReservedFlags && !isOwn;
}

/** IPoIB hosts expect to find it. It has OpenSM's values: 2048 bytes at 10 Gb/s. */
export function broadcastGroup(mlid: number): Uint8Array {
  return McMemberRecord.encode({
    mgid: parseGid(BROADCAST_MGID),
    mlid,
    qKey: 0x0b1b,
    pKey: DEFAULT_P_KEY,
    scope: LINK_LOCAL,
    mtuSelector: Selector.exactly,
    mtu: 4,
    rateSelector: Selector.exactly,
    rate: 3,
    packetLifeTimeSelector: Selector.exactly,
    packetLifeTime: SUBNET_TIMEOUT,
  });
}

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
  if (!isZero(mgid) && !mayBeAskedFor(mgid)) return SaStatus.requestInvalid;
  // If it can be, the group is one that every host can join.
  const hosts = [port, ...subnet.endPorts.filter(({ peer }) => peer)];
  const [forAll, forPort] = [hosts, [port]].map((ports) =>
    select(query, asked, { ...capacityOf(ports), packetLifeTime: SUBNET_TIMEOUT }, 'group'),
  );
  const qualities = forAll ?? forPort;
  if (!qualities) return SaStatus.requestInvalid;
  const scope = isZero(mgid) ? asked.scope || LINK_LOCAL : mgid[1]! & 0x0f;
  const group = { qKey, pKey, sl, flowLabel, trafficClass, hopLimit, scope };
  return McMemberRecord.encode({ ...group, ...qualities });
}

/** Transient, with the administrator's own signature, and the start of the prefix. */
export function madeUpMgid(scope: number, serial: number): Uint8Array {
  return gidOf(
    BigInt(serial),
    (BigInt(0xff100000 + (scope << 16) + OWN_SIGNATURE) << 32n) | (SUBNET_PREFIX >> 32n),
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
