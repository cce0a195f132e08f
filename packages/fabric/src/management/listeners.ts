const NONE: readonly never[] = [];

/** Functions to call, any of which may add or remove others meanwhile. */
export class Listeners<Listener> {
  all: readonly Listener[] = NONE;

  /** Returns the function that removes it. */
  add(listener: Listener): () => void {
    this.all = [...this.all, listener];
    return () => {
      this.all = this.all.filter((other) => other !== listener);
    };
  }
}

/** How long an agent takes over a request, and a node over passing one to itself. */
export const AGENT_LATENCY_NS = 500;

/** What agents promise for that, as a timeout's exponent: about 1 ms. */
export const RESPONSE_TIME = 8;
