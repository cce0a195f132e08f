import { McMemberRecord, SaStatus } from '@ibkit/mad';
import { formatGid, MAX_UNICAST_LID } from '@ibkit/packet';
import { isZero } from '../subnet/bytes.js';
import { gidOf, guidOf } from '../subnet/directory.js';
import type { KnownPort } from '../subnet/known.js';
import { pKeyIn } from '../sweep/partitions.js';
import { agreesWith, canJoin, inheritsFrom, memberOf, suits } from './join-checks.js';
import {
  broadcastGroup,
  broadcastMgidFor,
  describeNewGroup,
  madeUpMgid,
  multicastCapacity,
} from './new-group.js';
import type { RecordSource, SaRequest } from './records.js';
import { QUALITY_FIELDS } from './selectors.js';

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

/** Multicast groups and their members. A Set joins or creates, and a Delete leaves. */
export class Groups implements RecordSource {
  readonly layout: typeof McMemberRecord = McMemberRecord;
  /** By MLID, less the first. It never shrinks, so it also tells which MLIDs were ever used. */
  readonly byMlid: (Group | undefined)[] = [];
  /** The indexes in `byMlid` whose trees must be written again. */
  readonly changed: Set<number> = new Set();
  /** Until then, no switch needs a table. */
  hasHadMembers = false;
  readonly #byMgid = new Map<string, Group>();
  readonly #broadcast: Group = { record: broadcastGroup(FIRST_MLID), members: new Map() };

  constructor(private readonly announce: (trapNumber: 66 | 67, group: Uint8Array) => void) {
    this.#add(this.#broadcast);
  }

  withMgid(mgid: Uint8Array): Group | undefined {
    return this.#byMgid.get(formatGid(mgid));
  }

  /** Only a trusted query lists the members; any other gets each group once. */
  *find(request: SaRequest): Generator<Uint8Array> {
    const { query, requester, isTrusted } = request;
    const matches = query.matcher('pKey', ...QUALITY_FIELDS);
    for (const group of this.#byMgid.values()) {
      if (pKeyIn(requester, McMemberRecord.get.pKey(group.record)) === undefined) continue;
      if (!suits(request, group)) continue;
      const listsMembers =
        query.has('portGid') || (isTrusted && !request.wantsOne && group.members.size > 0);
      const guids = [...group.members.keys()];
      const records = listsMembers ? guids.map((guid) => membership(group, guid)) : [group.record];
      yield* records.filter(matches);
    }
  }

  set(request: SaRequest): Uint8Array | number {
    const port = memberOf(request);
    if (typeof port === 'number') return port;
    const { mgid, joinState } = McMemberRecord.decode(request.query.record);
    const group = this.withMgid(mgid) ?? this.#create(request, port);
    if (typeof group === 'number') return group;
    const known = group.members.get(guidOf(port));
    const isNew = group.members.size === 0 && group !== this.#broadcast;
    if (!isNew && (!agreesWith(request, group) || !canJoin(port, group)))
      return SaStatus.requestInvalid;
    if (known && !known.proxyJoin && port !== request.requester) return SaStatus.requestInvalid;

    const member = known ?? { joinState, proxyJoin: port !== request.requester };
    member.joinState |= joinState;
    group.members.set(guidOf(port), member);
    this.hasHadMembers = true;
    this.changed.add(indexOf(group));
    if (isNew) this.announce(66, group.record);
    return membership(group, guidOf(port));
  }

  delete(request: SaRequest): Uint8Array | number {
    const port = memberOf(request);
    if (typeof port === 'number') return port;
    const { mgid, joinState } = McMemberRecord.decode(request.query.record);
    const group = this.withMgid(mgid);
    const member = group?.members.get(guidOf(port));
    if (!group || !member || joinState & ~member.joinState) return SaStatus.requestInvalid;
    if (!member.proxyJoin && port !== request.requester) return SaStatus.requestInvalid;
    member.joinState &= ~joinState;
    const record = membership(group, guidOf(port));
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
    const broadcastMgid = broadcastMgidFor(mgid);
    if (broadcastMgid) {
      const broadcast = this.withMgid(broadcastMgid);
      if (!broadcast || !inheritsFrom(request, broadcast)) return SaStatus.requestInvalid;
    }
    const group: Group = { record, members: new Map() };
    if (!canJoin(port, group)) return SaStatus.requestInvalid;
    const index = [...this.byMlid, undefined].indexOf(undefined);
    if (index >= multicastCapacity(request.subnet)) return SaStatus.noResources;
    McMemberRecord.set.mlid(record, 0, FIRST_MLID + index);
    for (let serial = index; isZero(mgid) || this.withMgid(mgid); serial++) {
      mgid.set(madeUpMgid(McMemberRecord.get.scope(record), serial));
    }
    McMemberRecord.set.mgid(record, 0, mgid);
    this.#add(group);
    return group;
  }

  #add(group: Group): void {
    this.byMlid[indexOf(group)] = group;
    this.#byMgid.set(formatGid(McMemberRecord.get.mgid(group.record)), group);
  }

  #tidy(group: Group): void {
    for (const [guid, { joinState }] of group.members) if (!joinState) group.members.delete(guid);
    this.changed.add(indexOf(group));
    if (group === this.#broadcast) return;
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
