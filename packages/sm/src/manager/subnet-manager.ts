import { ArgumentError, checkKeys, checkRange, IbkitError, type KeyTable } from '@ibkit/codec';
import type { Port, SmpSender, Timer } from '@ibkit/fabric';
import {
  DirectedSmp,
  LidRoutedSmp,
  MadHeader,
  Method,
  MgmtClass,
  SMP_DATA_OFFSET,
  SmInfo,
  SmpAttribute,
} from '@ibkit/mad';
import { checkOptions, checkPort, DEFAULT_SM_KEY, type SubnetManagerOptions } from '../options.js';
import { Router } from '../routing/router.js';
import { Administrator } from '../sa/administrator.js';
import { writeGroupTables } from '../sa/group-tables.js';
import { Groups } from '../sa/groups.js';
import { reversiblePath } from '../sa/route.js';
import { SmpClient } from '../smp/client.js';
import type { LoggedTrap, PathQuery, SubnetPath, SweepResult } from '../subnet/results.js';
import { LidBook } from '../sweep/lids.js';
import { Scheduler } from '../sweep/scheduler.js';
import type { SubnetState, Sweep } from '../sweep/sweep.js';
import { TrapLog } from './trap-log.js';

/** A link changed, or something else that a sweep reads. */
const SWEEPING_TRAPS: readonly (number | undefined)[] = [128, 144, 145];

/** No trap tells of the manager's own port when it has no switch to send one. */
const OWN_PORT_CHECK_NS = 100e6;

const PATH_KEYS: KeyTable<PathQuery> = { slid: 0, dlid: 0, pKey: 0, sl: 0 };

/**
 * A subnet manager and administrator. All that it learns and changes, it does by MADs from its one
 * port. After its first `sweep` it sweeps again whenever the fabric changes.
 */
export class SubnetManager {
  /** The port that it runs on. */
  readonly port: Port;
  readonly #state: SubnetState;
  readonly #scheduler: Scheduler;
  readonly #traps: TrapLog;
  readonly #groups: Groups;
  readonly #ownPortCheck: Timer;
  #stops: (() => void)[];
  #ownPort = '';
  #polls = 0;

  /** `port` is an adapter's port, or a switch's port 0. Throws a `RangeError` for a bad option. */
  constructor(port: Port, options: SubnetManagerOptions = {}) {
    checkPort(port, 'a subnet manager');
    checkOptions(options);
    if (port.isSm) throw new ArgumentError('a subnet manager already runs on this port');
    this.port = port;
    const { smps, fabric } = port.node;
    const router = new Router(options.routing);
    const lids = new LidBook(options.lmc ?? 0);
    const state: SubnetState = { options: { ...options }, router, lids, directory: undefined };
    const groups = new Groups((trap, group) => this.#traps.announceGroup(trap, group));
    const client = new SmpClient(port, options.mKey ?? 0n);
    const administrator = new Administrator(port, {
      state,
      groups,
      smInfo: (showsKey) => this.#smInfo(showsKey),
      writeGroups: (onDone) => this.#scheduler.writeGroups(onDone),
    });
    this.#state = state;
    this.#groups = groups;
    this.#traps = new TrapLog(fabric.clock, state, (...report) => administrator.report(...report));
    this.#scheduler = new Scheduler(fabric.clock, client, state, {
      writeGroups: (which) => writeGroupTables(groups, state.directory!, router.graph, which),
      swept: (sweep) => this.#swept(sweep),
    });
    this.#ownPortCheck = fabric.clock.timer(() => this.#checkOwnPort(), { background: true });
    this.#stops = [
      smps.serve((mad, from) => from.port === port && this.#serve(mad, from)),
      () => administrator.close(),
      () => this.#scheduler.stop(),
      () => client.close(),
      () => this.#ownPortCheck.stop(),
      () => (port.isSm = false),
    ];
    port.isSm = true;
  }

  /** The latest sweeps, oldest first: all of the first 100,000, and then at least the last 50,000. */
  get sweeps(): readonly SweepResult[] {
    return this.#scheduler.results.latest;
  }

  /** How many sweeps have ended, including those that `sweeps` no longer holds. */
  get sweepCount(): number {
    return this.#scheduler.results.count;
  }

  /** The latest traps, oldest first: all of the first 100,000, and then at least the last 50,000. */
  get traps(): readonly LoggedTrap[] {
    return this.#traps.entries.latest;
  }

  /** How many traps have come, including repeats and those that `traps` no longer holds. */
  get trapCount(): number {
    return this.#traps.entries.count;
  }

  /** Shows `listener` each sweep as it ends, until the returned function is called. */
  onSweep(listener: (sweep: SweepResult) => void): () => void {
    return this.#scheduler.results.listen(listener);
  }

  /** Shows `listener` each trap as it is logged, until the returned function is called. */
  onTrap(listener: (trap: LoggedTrap) => void): () => void {
    return this.#traps.entries.listen(listener);
  }

  /**
   * Asks for a sweep: to discover the fabric, assign LIDs, write routes and activate ports. The work
   * is done as the fabric's clock runs, after any sweep that is under way.
   */
  sweep(onDone?: (result: SweepResult) => void): void {
    if (this.#stops.length === 0)
      throw new IbkitError('ERR_STOPPED', 'this subnet manager has been stopped');
    this.#scheduler.sweep('requested', onDone);
  }

  /**
   * What the administrator would answer to the source's PathRecord query for a reversible path, or
   * `undefined` if there is none. It goes by the latest sweep; no packet is sent and no time passes.
   */
  path(query: PathQuery): SubnetPath | undefined {
    checkKeys('path', query, PATH_KEYS);
    checkRange('slid', query.slid, 0, 0xffff);
    checkRange('dlid', query.dlid, 0, 0xffff);
    checkRange('pKey', query.pKey ?? 0, 0, 0xffff);
    checkRange('sl', query.sl ?? 0, 0, 15);
    return reversiblePath(this.#state, query);
  }

  /** Ends it for good. The subnet stays as it is. */
  stop(): void {
    for (const stop of this.#stops.splice(0)) stop();
  }

  #swept({ isComplete }: Sweep): void {
    this.#ownPort = this.#describeOwnPort();
    this.#ownPortCheck.start(OWN_PORT_CHECK_NS);
    if (!isComplete) return;
    this.#groups.dropPorts(this.#traps.announcePorts(this.#state.directory!));
    if (this.#groups.changed.size > 0) this.#scheduler.writeGroups(() => {});
  }

  #describeOwnPort(): string {
    const { node, state, lid } = this.port;
    return `${node.powered} ${state} ${lid}`;
  }

  #checkOwnPort(): void {
    this.#ownPortCheck.start(OWN_PORT_CHECK_NS);
    const hasChanged = this.port.node.powered && this.#describeOwnPort() !== this.#ownPort;
    if (hasChanged && this.#scheduler.isIdle) this.#scheduler.sweep('ownLink');
  }

  #serve(mad: Uint8Array, from: SmpSender): boolean {
    const { method, attributeId, mgmtClass } = MadHeader.decode(mad);
    const data = LidRoutedSmp.get.data(mad).slice();
    const reply = mad.slice();
    if (method === Method.trap && attributeId === SmpAttribute.notice) {
      MadHeader.set.method(reply, 0, Method.trapRepress);
      LidRoutedSmp.set.mKey(reply, 0, this.#state.options.mKey ?? 0n);
      this.port.node.smps.send(this.port, reply, from.lid);
      const { notice } = this.#traps.add(data);
      if (SWEEPING_TRAPS.includes(notice.trapNumber)) this.#scheduler.sweep('trap');
      return true;
    }
    if (method !== Method.get || attributeId !== SmpAttribute.smInfo) return false;
    MadHeader.set.method(reply, 0, Method.getResponse);
    if (mgmtClass === MgmtClass.directedSmp) DirectedSmp.set.returning(reply, 0, true);
    reply.set(this.#smInfo(SmInfo.get.smKey(data) === this.#smKey), SMP_DATA_OFFSET);
    this.port.node.smps.send(this.port, reply, from.lid);
    return true;
  }

  get #smKey(): bigint {
    return this.#state.options.smKey ?? DEFAULT_SM_KEY;
  }

  #smInfo(showsKey: boolean): Uint8Array {
    return SmInfo.encode({
      guid: this.port.guid,
      smKey: showsKey ? this.#smKey : 0n,
      // A standby manager takes a count that stands still for a dead master.
      actCount: (this.#scheduler.smpsSent + ++this.#polls) >>> 0,
      smState: this.#traps.hasSwept ? 'master' : 'discovering',
    });
  }
}
