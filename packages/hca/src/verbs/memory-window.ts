import type { Window } from '../memory/window.js';
import { checkChoice, VerbsError } from './errors.js';
import { Lifetime } from './lifetime.js';
import type { ProtectionDomain } from './protection-domain.js';

/**
 * A key for peers to a part of a region, which work requests grant and take back. Type 1 serves
 * every queue pair of its domain, and can be bound anew. Type 2 serves only the queue pair that
 * bound it, until it is invalidated.
 */
export class MemoryWindow {
  /** The domain that made it. */
  readonly domain: ProtectionDomain;
  /** The specification's type 1, or its 2B. */
  readonly type: 1 | 2;
  /** @internal */
  readonly lifetime: Lifetime;
  /** @internal */
  latestKey: number;
  readonly #window: Window;

  /** @internal */
  constructor(domain: ProtectionDomain, type: 1 | 2) {
    const { engine, formats, family } = domain.adapter;
    this.domain = domain;
    this.type = checkChoice('type', type, [1, 2]);
    if (type === 2 && !formats.invalidation)
      throw new VerbsError('EOPNOTSUPP', `${family} has no type 2 windows`);
    this.lifetime = new Lifetime('memory window', [domain.lifetime]);
    this.#window = engine.keys.createWindow(type, domain.number);
    this.latestKey = this.#window.key;
  }

  /** It changes when a bind is posted, and opens the window once that has succeeded. */
  get key(): number {
    return this.latestKey;
  }

  /** Closes it, if it is bound, and frees its key. */
  destroy(): void {
    if (this.lifetime.end()) this.domain.adapter.engine.keys.remove(this.#window);
  }
}
