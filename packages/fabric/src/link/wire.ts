// Taps and packet faults wrap a link from outside: one that has none pays a single test for them.
import type { Tap } from '../fabric.js';
import type { Port } from '../port.js';
import type { Channel } from './channel.js';
import type { Frame } from './frame.js';

/** Does something to a packet on the wire, and returns how much later that makes it. */
export type Mishap = (frame: Frame, channel: Channel) => number;

/** Sees a packet as it starts across a link, before anything has happened to it. */
export type WireHook = (frame: Frame, sender: Port) => Mishap | undefined;

type Hooks = readonly WireHook[] | undefined;

const NONE: readonly WireHook[] = [];

export function withHook(hooks: Hooks, hook: WireHook): Hooks {
  return [...(hooks ?? NONE), hook];
}

export function withoutHook(hooks: Hooks, hook: WireHook): Hooks {
  const rest = hooks?.filter((other) => other !== hook);
  return rest?.length ? rest : undefined;
}

export function tapHook(tap: Tap, firstHopOnly: boolean): WireHook {
  return (frame, sender) => {
    if (frame.hops === 0 || !firstHopOnly)
      tap(frame.packet(), sender.node.fabric.clock.now, sender);
    return undefined;
  };
}

/** Every hook sees the packet as it was sent; then all that they chose happens. Returns the delay. */
export function runHooks(channel: Channel, frame: Frame): number {
  const { from } = channel;
  const mishaps = ask(from.hooks, frame, from, ask(from.node.fabric.hooks, frame, from));
  frame.mishap = undefined;
  return mishaps?.reduce((lateNs, mishap) => lateNs + mishap(frame, channel), 0) ?? 0;
}

function ask(hooks: Hooks, frame: Frame, sender: Port, chosen?: Mishap[]): Mishap[] | undefined {
  let mishaps = chosen;
  for (const hook of hooks ?? NONE) {
    const mishap = hook(frame, sender);
    if (mishap) mishaps = [...(mishaps ?? []), mishap];
  }
  return mishaps;
}
