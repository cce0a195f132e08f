// Packets leave only while time passes, and a script need not wait after the last that it sends.
import { type Context, packets } from './context.js';
import type { Transmitter } from './transmitter.js';

/** A transmit memory with more packets than this to go is a flood, which is meant to be stopped. */
const MOST_STORED = 100_000;
/** How long, and for how many events, no packet may leave. The longest delay of one is 8.4 ms. */
const PATIENCE = { ns: 100e6, events: 100_000 };
/** For the last packet to arrive and be answered. */
const SETTLING = { ns: 1e6, events: 100_000 };

interface Sender {
  readonly context: Context;
  readonly transmitter: Transmitter;
}

/** Lets time pass until the packets of some exercisers have left, and warns of any that cannot. */
export function flush(senders: readonly Sender[]): void {
  const { clock } = senders[0]!.context;
  const run = ({ ns, events }: typeof PATIENCE, until = (): boolean => false): void => {
    const endNs = clock.now + ns;
    clock.run({ maxEvents: events, until: () => until() || clock.nextEventNs > endNs });
  };
  for (const { transmitter, context } of senders) {
    const { storedPending, program } = transmitter;
    if (storedPending <= MOST_STORED) continue;
    if (storedPending < Infinity || program.isFresh) {
      const when =
        storedPending < Infinity ? `with ${packets(storedPending)} to go` : 'as it began';
      context.warn(`the transmit memory was stopped ${when}; wait for its packets`);
    }
    transmitter.stop();
  }
  const pending = (): number =>
    senders.reduce((sum, { transmitter }) => sum + transmitter.pending, 0);
  if (pending() === 0 && senders.every(({ transmitter }) => !transmitter.hasJustSent)) return;
  for (let before = Infinity; pending() > 0 && pending() < before; ) {
    before = pending();
    run(PATIENCE, () => pending() < before);
  }
  run(SETTLING);
  for (const { transmitter, context } of senders) {
    if (transmitter.pending > 0)
      context.warn(`${packets(transmitter.pending)} never left: ${transmitter.obstacleTo()}`);
  }
}
