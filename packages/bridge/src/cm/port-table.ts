import { constants } from 'node:os';
import { Refusal } from '../server/session.js';
import type { Address } from './addresses.js';

/** Linux's range. */
const EPHEMERAL = { first: 32768, count: 28232 };

/** What has a port. */
export interface Binding {
  readonly space: number;
  readonly source: Address | undefined;
  readonly isListening: boolean;
  /** It shares its port with others that say so, until one listens. */
  readonly reusesAddress: boolean;
  /** Bound to IPv6's wildcard, it leaves IPv4 alone. */
  readonly isFamilyOnly: boolean;
}

function covers({ source, isFamilyOnly }: Binding, { version, ip }: Address): boolean {
  if (source!.ip !== 0n) return source!.version === version && source!.ip === ip;
  return source!.version === version || (source!.version === 6 && !isFamilyOnly);
}

const keyOf = (space: number, port: number): number => space * 2 ** 16 + port;

/** One host's ports. They are not TCP's, so each host and each fabric has all of them. */
export class PortTable<Holder extends Binding> {
  readonly #holders = new Map<number, Set<Holder>>();
  #nextEphemeral = 0;

  freePort(space: number): number {
    for (let tries = 0; tries < EPHEMERAL.count; tries++) {
      const port = EPHEMERAL.first + (this.#nextEphemeral++ % EPHEMERAL.count);
      if (!this.#holders.has(keyOf(space, port))) return port;
    }
    throw new Refusal(constants.errno.EADDRNOTAVAIL);
  }

  /** Throws EADDRINUSE if `wanted` may not be beside what holds its port, apart from `holder`. */
  check(wanted: Binding, holder: Holder): void {
    const mayShare = ({ reusesAddress, isListening }: Binding): boolean =>
      reusesAddress && !isListening;
    for (const other of this.#holders.get(keyOf(wanted.space, wanted.source!.port)) ?? []) {
      if (other === holder || (mayShare(wanted) && mayShare(other))) continue;
      if (covers(other, wanted.source!) || covers(wanted, other.source!)) {
        throw new Refusal(constants.errno.EADDRINUSE);
      }
    }
  }

  add(holder: Holder): void {
    const key = keyOf(holder.space, holder.source!.port);
    this.#holders.set(key, (this.#holders.get(key) ?? new Set<Holder>()).add(holder));
  }

  remove(holder: Holder): void {
    const key = keyOf(holder.space, holder.source?.port ?? 0);
    const holders = this.#holders.get(key);
    if (holders?.delete(holder) && holders.size === 0) this.#holders.delete(key);
  }

  listener(space: number, address: Address): Holder | undefined {
    const holders = this.#holders.get(keyOf(space, address.port)) ?? [];
    return [...holders].find((holder) => holder.isListening && covers(holder, address));
  }
}
