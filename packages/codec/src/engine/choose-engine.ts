import { compilingEngine } from './compiling-engine.js';
import type { Engine } from './engine.js';
import { plainEngine } from './plain-engine.js';

let chosen: Engine | undefined;

/** Asks the host only once, since a page reports each refusal as a policy violation. */
export function engine(): Engine {
  if (!chosen) {
    try {
      new Function('');
      chosen = compilingEngine;
    } catch {
      chosen = plainEngine;
    }
  }
  return chosen;
}
