import type { Port, PortChange } from '@ibkit/fabric';
import type { Engine } from '../engine/engine.js';
import type { QueuePairEventType } from '../engine/qp-context.js';
import type { CompletionQueue } from './completion-queue.js';
import type { QueuePair } from './queue-pair.js';
import type { SharedReceiveQueue } from './shared-receive-queue.js';

/** What can happen to a port. */
export type PortEventType =
  | 'portActive'
  | 'portError'
  | 'lidChange'
  | 'pKeyChange'
  | 'gidChange'
  | 'smChange'
  | 'clientReregister';

/** Something that no completion reports: libibverbs' `ibv_async_event`. */
export type AsyncEvent =
  | { readonly type: QueuePairEventType; readonly queuePair: QueuePair }
  | { readonly type: 'completionQueueError'; readonly completionQueue: CompletionQueue }
  | { readonly type: 'srqLimitReached'; readonly sharedReceiveQueue: SharedReceiveQueue }
  | { readonly type: PortEventType; readonly port: Port };

const PORT_EVENTS: Partial<Record<PortChange, PortEventType>> = {
  lid: 'lidChange',
  smLid: 'smChange',
  pKeys: 'pKeyChange',
  guids: 'gidChange',
  clientReregister: 'clientReregister',
};

/** Delivers an adapter's events as the clock runs, never inside the call that caused them. */
export class EventQueue {
  readonly listeners = new Set<(event: AsyncEvent) => void>();
  readonly #activePorts: Set<Port>;

  constructor(private readonly engine: Engine) {
    this.#activePorts = new Set(engine.node.ports.filter(({ state }) => state === 'active'));
    engine.onPortChange = (port, change) => {
      const type = change ? PORT_EVENTS[change] : this.#stateEvent(port);
      if (type) this.raise({ type, port });
    };
  }

  raise(event: AsyncEvent): void {
    this.engine.clock.after(0, () => {
      for (const listener of [...this.listeners]) listener(event);
    });
  }

  #stateEvent(port: Port): PortEventType | undefined {
    if (port.state !== 'active') return this.#activePorts.delete(port) ? 'portError' : undefined;
    if (this.#activePorts.has(port)) return undefined;
    this.#activePorts.add(port);
    return 'portActive';
  }
}
