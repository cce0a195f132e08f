import { McMemberRecord, SaStatus } from '@ibkit/mad';
import { formatGid, MAX_UNICAST_LID } from '@ibkit/packet';
import { isZero } from '../bytes.js';
import { gidOf, guidOf } from '../directory.js';
import type { KnownPort } from '../subnet.js';
import { PARTITION_BITS, pKeyIn } from '../sweep/partitions.js';
import { describeNewGroup, madeUpMgid, multicastCapacity } from './new-group.js';
import { canSee, type RecordSource, type SaRequest } from './records.js';
import { capacityOf, hasValidCodes, isAtMost, QUALITY_FIELDS, satisfies } from './selectors.js';

export const FIRST_MLID: number = MAX_UNICAST_LID + 1;

/** Join states: a full or a send-only full member keeps a group alive; the first two receive. */
const SUSTAINS = 0b1001;
export const RECEIVES = 0b0011;

export interface Group {
  /** With no port and no join state. */
  readonly record: Uint8Array;
  /** By port GUID. */
  readonly members: Map<bigint, { joinState: number; readonly proxyJoin: boolean }>;
}

export function isMulticastGid(gid: Uint8Array): boolean {
  return gid[0] === 0xff;
}

/** Multicast groups and their members. A Set joins or creates, and a Delete leaves. */
export class Groups implements RecordSource {
  readonly layout: typeof McMemberRecord = McMemberRecord;
  /** By MLID, less the first. It never shrinks, so it also tells which MLIDs were ever used. */
  readonly byMlid: (Group | undefined)[] = [];
  /** The indexes in `byMlid` whose trees must be written again. */
  readonly changed: Set<number> = new Set();
  readonly #byMgid = new Map<string, Group>();

  constructor(private readonly announce: (trapNumber: 66 | 67, group: Uint8Array) => void) {}

  recordOf(mgid: Uint8Array): Uint8Array | undefined {
    return this.#byMgid.get(formatGid(mgid))?.record;
  }

  /** Only a trusted query lists the members; any other gets each group once. */
  *find(request: SaRequest): Generator<Uint8Array> {
    const { query, requester, isTrusted } = request;
    const matches = query.matcher('pKey', ...QUALITY_FIELDS);
    for (const group of this.#byMgid.values()) {
      if (pKeyIn(requester, McMemberRecord.get.pKey(group.record)) === undefined) continue;
      if (!suits(request, group)) continue;
      const listsMembers = query.has('portGid') || (isTrusted && !request.wantsOne);
      const guids = [...group.members.keys()];
      const records = listsMembers ? guids.map((guid) => membership(group, guid)) : [group.record];
      yield* records.filter(matches);
    }
  }

  set(request: SaRequest): Uint8Array | number {
    const port = memberOf(request);
    if (typeof port === 'number') return port;
    const { mgid, joinState } = McMemberRecord.decode(request.query.record);
    const group = this.#byMgid.get(formatGid(mgid)) ?? this.#create(request, port);
    if (typeof group === 'number') return group;
    const known = group.members.get(guidOf(port));
    const isNew = group.members.size === 0;
    if (!isNew && (!agreesWith(request, group) || !canJoin(port, group)))
      return SaStatus.requestInvalid;
    if (known && !known.proxyJoin && port !== request.requester) return SaStatus.requestInvalid;

    const member = known ?? { joinState, proxyJoin: port !== request.requester };
    member.joinState |= joinState;
    group.members.set(guidOf(port), member);
    this.changed.add(indexOf(group));
    if (isNew) this.announce(66, group.record);
    return membership(group, guidOf(port));
  }

  delete(request: SaRequest): Uint8Array | number {
    const port = memberOf(request);
    if (typeof port === 'number') return port;
    const { mgid, joinState } = McMemberRecord.decode(request.query.record);
    const group = this.#byMgid.get(formatGid(mgid));
    const member = group?.members.get(guidOf(port));
    if (!group || !member || joinState & ~member.joinState) return SaStatus.requestInvalid;
    if (!member.proxyJoin && port !== request.requester) return SaStatus.requestInvalid;
    const record = membership(group, guidOf(port));
    McMemberRecord.set.joinState(record, 0, joinState);
    member.joinState &= ~joinState;
    this.#tidy(group);
    return record;
  }

  /** Ends the memberships of ports that are gone. */
  dropPorts(gone: ReadonlySet<bigint>): void {
    for (const group of this.#byMgid.values()) {
      const leaving = [...group.members].filter(([guid]) => gone.has(guid));
      for (const [, member] of leaving) member.joinState = 0;
      if (leaving.length > 0) this.#tidy(group);
    }
  }

  #create(request: SaRequest, port: KnownPort): Group | number {
    const { mgid, joinState } = McMemberRecord.decode(request.query.record);
    if (!(joinState & SUSTAINS)) return SaStatus.requestInvalid;
    const record = describeNewGroup(request, port);
    if (typeof record === 'number') return record;
    const group: Group = { record, members: new Map() };
    if (!canJoin(port, group)) return SaStatus.requestInvalid;
    const index = [...this.byMlid, undefined].indexOf(undefined);
    if (index >= multicastCapacity(request.subnet)) return SaStatus.noResources;
    McMemberRecord.set.mlid(record, 0, FIRST_MLID + index);
    for (let serial = index; isZero(mgid) || this.recordOf(mgid); serial++) {
      mgid.set(madeUpMgid(McMemberRecord.get.scope(record), serial));
    }
    McMemberRecord.set.mgid(record, 0, mgid);
    this.byMlid[index] = group;
    this.#byMgid.set(formatGid(mgid), group);
    return group;
  }

  #tidy(group: Group): void {
    for (const [guid, { joinState }] of group.members) if (!joinState) group.members.delete(guid);
    this.changed.add(indexOf(group));
    if ([...group.members.values()].some(({ joinState }) => joinState & SUSTAINS)) return;
    this.byMlid[indexOf(group)] = undefined;
    this.#byMgid.delete(formatGid(McMemberRecord.get.mgid(group.record)));
    this.announce(67, group.record);
  }
}

function indexOf({ record }: Group): number {
  return McMemberRecord.get.mlid(record) - FIRST_MLID;
}

function membership({ record, members }: Group, guid: bigint): Uint8Array {
  const portGid = gidOf(guid);
  return McMemberRecord.encode({ ...McMemberRecord.decode(record), portGid, ...members.get(guid) });
}

/** The port that a join or a leave is for. */
function memberOf(request: SaRequest): KnownPort | number {
  const { query, subnet } = request;
  if (!query.has('mgid', 'portGid', 'joinState')) return SaStatus.insufficientComponents;
  const asked = McMemberRecord.decode(query.record);
  if (!isZero(asked.mgid) && !isMulticastGid(asked.mgid)) return SaStatus.requestInvalid;
  const port = subnet.withGid(asked.portGid);
  if (!port) return SaStatus.invalidGid;
  const isSound = asked.joinState !== 0 && hasValidCodes(query, asked) && canSee(request, port);
  return isSound ? port : SaStatus.requestInvalid;
}

/** In the fields where a match is not plain equality. */
function suits({ query }: SaRequest, { record }: Group): boolean {
  const [asked, group] = [McMemberRecord.decode(query.record), McMemberRecord.decode(record)];
  const isOtherPartition = query.has('pKey') && (asked.pKey ^ group.pKey) & PARTITION_BITS;
  return !isOtherPartition && satisfies(query, asked, group);
}

function agreesWith(request: SaRequest, group: Group): boolean {
  const ofMember = ['portGid', 'joinState', 'proxyJoin'];
  const matches = request.query.matcher('pKey', ...ofMember, ...QUALITY_FIELDS);
  return matches(group.record) && suits(request, group);
}

function canJoin(port: KnownPort, { record }: Group): boolean {
  const { pKey, mtu, rate } = McMemberRecord.decode(record);
  const most = capacityOf([port]);
  const keepsUp = port.number === 0 || isAtMost('rate', rate, most.rate);
  return pKeyIn(port, pKey) !== undefined && mtu <= most.mtu && keepsUp;
}
