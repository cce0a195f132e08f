import type { Clock } from '@ibkit/fabric';
import { decodeNotice, GenericNotice, GenericSmpNotice, McMemberRecord } from '@ibkit/mad';
import { canSee } from '../sa/records.js';
import { type Directory, gidOf, guidOf } from '../subnet/directory.js';
import { type KnownPort, portName, stateOf } from '../subnet/known.js';
import type { LoggedTrap } from '../subnet/results.js';
import { Log } from '../sweep/log.js';
import { pKeyIn } from '../sweep/partitions.js';
import type { SubnetState } from '../sweep/sweep.js';

const SUBNET_MANAGEMENT_TYPE = 3;
const CLASS_MANAGER = 4;

type MayKnow = (subscriber: KnownPort) => boolean;

/** Logs the traps that arrive, raises 64 to 67, and hands all of them on for reporting. */
export class TrapLog {
  readonly entries: Log<LoggedTrap> = new Log();
  /** By port GUID. Not there until the first sweep ends, whose ports are not news to anyone. */
  #inService: Map<bigint, KnownPort> | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly state: SubnetState,
    private readonly report: (notice: Uint8Array, mayKnow: MayKnow) => void,
  ) {}

  get hasSwept(): boolean {
    return this.#inService !== undefined;
  }

  /** Takes a notice of 64 bytes. Unless `mayKnow` says otherwise, it is for who can see its issuer. */
  add(bytes: Uint8Array, mayKnow?: MayKnow): LoggedTrap {
    const notice = decodeNotice(bytes);
    const issuer = this.state.directory?.withLid(notice.issuerLid);
    const entry = { timeNs: this.clock.now, issuer: issuer && portName(issuer), notice, bytes };
    this.entries.add(entry);
    if (!issuer) return entry;
    const withGid = new Uint8Array(GenericNotice.size);
    withGid.set(bytes);
    GenericNotice.set.issuerGid(withGid, 0, gidOf(guidOf(issuer)));
    this.report(withGid, mayKnow ?? ((requester) => canSee({ requester }, issuer)));
    return entry;
  }

  /** Raises 64 and 65 after a sweep, and returns the GUIDs of the ports that are gone. */
  announcePorts({ endPorts }: Directory): Set<bigint> {
    const active = endPorts.filter((port) => stateOf(port) === 'active');
    const now = new Map(active.map((port) => [guidOf(port), port]));
    const before = this.#inService ?? now;
    this.#inService = now;
    const gone = new Set([...before.keys()].filter((guid) => !now.has(guid)));
    for (const guid of gone) this.#announcePort(65, before.get(guid)!);
    for (const [guid, port] of now) if (!before.has(guid)) this.#announcePort(64, port);
    return gone;
  }

  announceGroup(trapNumber: 66 | 67, group: Uint8Array): void {
    const { mgid, pKey } = McMemberRecord.decode(group);
    this.#raise(trapNumber, mgid, (subscriber) => pKeyIn(subscriber, pKey) !== undefined);
  }

  #announcePort(trapNumber: 64 | 65, port: KnownPort): void {
    this.#raise(trapNumber, gidOf(guidOf(port)), (requester) => canSee({ requester }, port));
  }

  #raise(trapNumber: 64 | 65 | 66 | 67, gid: Uint8Array, mayKnow: MayKnow): void {
    const notice = GenericSmpNotice.encode({
      isGeneric: true,
      type: SUBNET_MANAGEMENT_TYPE,
      producerType: CLASS_MANAGER,
      issuerLid: this.state.directory!.home.lid,
      trapNumber: trapNumber as 64,
      details: { gid },
    });
    this.add(notice, mayKnow);
  }
}
