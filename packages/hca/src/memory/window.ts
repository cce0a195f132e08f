import { type Access, Region, type Segment } from './region.js';

/** What a WQE asks of a memory window. */
export interface Binding {
  /** The window's key from now on: only its low byte is new. */
  readonly key: number;
  readonly type: 1 | 2;
  /** A part of a region. An empty one unbinds a type 1 window. */
  readonly target: Segment;
  readonly access: readonly Access[];
  /** Peers count addresses from the start of the window. */
  readonly zeroBased: boolean;
}

/** The adapter's record of a memory window (IBA 10.6.7). Type 2 is the specification's 2B. */
export class Window {
  /** What it shows, while it is bound. */
  view: Region | undefined = undefined;
  #parent: Region | undefined = undefined;
  #qpn = 0;

  constructor(
    readonly key: number,
    readonly type: 1 | 2,
    readonly domain: number,
  ) {}

  /** A type 2 window serves only the queue pair that bound it. */
  serves(qpn: number): boolean {
    return this.type === 1 || this.#qpn === qpn;
  }

  /** False, with nothing changed, if the binding is not allowed. */
  bind(binding: Binding, parent: Region | undefined, qpn: number): boolean {
    const { key, type, target, access, zeroBased } = binding;
    if (type !== this.type) return false;
    if (type === 2 ? this.view || target.length === 0 : zeroBased) return false;
    if (target.length === 0) {
      this.unbind();
      return true;
    }
    const extent = parent?.extent(target.address, target.length);
    if (!parent || !extent || !this.#mayShow(parent, access)) return false;
    this.unbind();
    this.view = new Region(key, {
      memory: parent.memory,
      domain: parent.domain,
      hostAddress: parent.hostAddress + BigInt(extent.offset),
      address: zeroBased ? 0n : target.address,
      length: target.length,
      access,
    });
    this.#parent = parent;
    this.#qpn = qpn;
    parent.windows++;
    return true;
  }

  unbind(): void {
    if (!this.view) return;
    this.view.valid = false;
    this.#parent!.windows--;
    this.view = this.#parent = undefined;
  }

  #mayShow(region: Region, access: readonly Access[]): boolean {
    const writes = access.includes('remoteWrite') || access.includes('remoteAtomic');
    return (
      region.domain === this.domain &&
      region.access.includes('bindWindow') &&
      (!writes || region.access.includes('localWrite'))
    );
  }
}
