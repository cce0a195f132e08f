// Taps and faults wrap the wire from outside. While a fabric has none, its links use the bare wire.
import { FRAME, LANE } from '../link/columns.js';
import type { Frame } from '../link/frame.js';
import type { Links, Wire } from '../link/links.js';
import type { Row } from '../link/table.js';
import { carry } from '../link/transmit.js';
import type { ManagedPort } from '../management/managed.js';
import type { Tap } from '../model.js';

const { FROM, TO } = LANE;
const { MARK } = FRAME;

/** A packet on its way across a link. */
export interface Crossing {
  readonly frame: Frame;
  readonly lane: Row;
  readonly sender: ManagedPort;
  /** How much later it arrives than it would have. */
  lateNs: number;
  /** What happens in place of its arrival. */
  instead: (() => void) | undefined;
}

/** Does something to a packet on the wire. */
export type Mishap = (crossing: Crossing) => void;

/** Sees what one port does, or every port. */
export interface WireHook {
  /** A frame is about to join one of the port's queues. */
  readonly queueing?: (frame: Row) => void;
  /** A packet starts across the link. Every hook sees it as it was sent; then all that they chose happens. */
  readonly sending?: (frame: Frame, sender: ManagedPort) => Mishap | undefined;
  /** The port's flow control packets go nowhere. */
  readonly swallowsGrants?: boolean;
  /** The port has sent a new limit for a lane into it. */
  readonly granted?: (lane: Row) => void;
}

const NO_HOOKS: readonly WireHook[] = [];

/** In place of a port's row, for the hooks on every port. */
const EVERY_PORT = -1;

/** The hooks of a fabric, and the wire that calls them. */
export class Wiretaps implements Wire {
  readonly #bare: Wire;
  /** A list is replaced and never changed, so a hook may add or remove others while it is called. */
  readonly #hooks = new Map<Row, readonly WireHook[]>();

  constructor(
    private readonly links: Links,
    private readonly portAt: (port: Row) => ManagedPort,
  ) {
    this.#bare = links.wire;
  }

  /** Hooks one port, or every port, until the returned function is called. */
  add(hook: WireHook, port: Row = EVERY_PORT): () => void {
    this.#set(port, [...this.#of(port), hook]);
    return () => {
      const rest = this.#of(port).filter((other) => other !== hook);
      this.#set(port, rest);
    };
  }

  /** Shows `tap` all that one port sends; with no port, each packet once, as it leaves its source. */
  tap(tap: Tap, port?: Row): () => void {
    const { frames, clock } = this.links;
    const sending = (frame: Frame, sender: ManagedPort): undefined => {
      if (port || frames.isAtSource(frame.row)) tap(frame.packet(), clock.now, sender);
    };
    return this.add({ sending }, port);
  }

  swallowsGrants(port: Row): boolean {
    return this.#of(port).some((hook) => hook.swallowsGrants);
  }

  queue(lane: Row, frame: Row): void {
    for (const hook of this.#on(this.links.lanes.ints[lane + FROM]!)) hook.queueing?.(frame);
    this.#bare.queue(lane, frame);
  }

  carry(lane: Row, row: Row): void {
    const { links } = this;
    const port = links.lanes.ints[lane + FROM]!;
    let crossing: Crossing | undefined;
    let mishaps: readonly Mishap[] = [];
    for (const { sending } of this.#on(port)) {
      if (!sending) continue;
      const [frame, sender] = [links.frames.at(row), this.portAt(port)];
      crossing ??= { frame, lane, sender, lateNs: 0, instead: undefined };
      const mishap = sending(frame, sender);
      if (mishap) mishaps = [...mishaps, mishap];
    }
    if (crossing) {
      links.frames.ints[row + MARK] = 0;
      for (const mishap of mishaps) mishap(crossing);
    }
    carry(links, lane, row, crossing?.lateNs, crossing?.instead);
  }

  grant(lane: Row, timeNs: number): void {
    const port = this.links.lanes.ints[lane + TO]!;
    if (this.swallowsGrants(port)) return;
    this.#bare.grant(lane, timeNs);
    for (const hook of this.#on(port)) hook.granted?.(lane);
  }

  #of(port: Row): readonly WireHook[] {
    return this.#hooks.get(port) ?? NO_HOOKS;
  }

  /** The hooks on every port, then the port's own. */
  #on(port: Row): readonly WireHook[] {
    const [everywhere, own] = [this.#of(EVERY_PORT), this.#of(port)];
    return own.length === 0 ? everywhere : everywhere.concat(own);
  }

  #set(port: Row, hooks: readonly WireHook[]): void {
    if (hooks.length > 0) this.#hooks.set(port, hooks);
    else this.#hooks.delete(port);
    this.links.wire = this.#hooks.size > 0 ? this : this.#bare;
  }
}
