import { isDeleted } from '../deletable.js';
import type { Listener } from '../exerciser/events.js';
import type { IGCPacket } from '../packets/packets.js';
import type { IGCCallBack, IGCPacketHandler } from './handlers.js';
import { CALLBACK_RULE, HANDLER_RULE, isRequest, type Warn } from './results.js';

/** A generator's handlers and callbacks, which stay registered from one exerciser to the next. */
export class Listeners {
  readonly handlers = new Set<IGCPacketHandler>();
  readonly callbacks = new Set<IGCCallBack>();
  readonly #warnedOf = new WeakSet<object>();

  /** The handlers and callbacks as the one listener of an exerciser. `warn` hears of each one's first doubtful result. */
  asOne(warn: Warn): Listener {
    return {
      handle: (packet) => this.#handle(packet, warn),
      wants: (event) =>
        this.callbacks.size > 0 && [...this.callbacks].some(({ mask }) => mask & event),
      notify: (event) => this.#notify(event, warn),
    };
  }

  #handle(packet: IGCPacket, warn: Warn): boolean {
    for (const handler of current(this.handlers)) {
      const isUsedUp =
        handler.CheckPacket(packet) &&
        !isRequest(HANDLER_RULE, handler.HandlePacket(packet), this.#once(handler, warn));
      if (isUsedUp || isDeleted(packet)) return true;
    }
    return false;
  }

  #notify(event: number, warn: Warn): void {
    for (const callback of current(this.callbacks)) {
      if (!(callback.mask & event)) continue;
      if (isRequest(CALLBACK_RULE, callback.Notify(event), this.#once(callback, warn)))
        this.callbacks.delete(callback);
    }
  }

  #once(listener: object, warn: Warn): Warn {
    return (message) => {
      if (!this.#warnedOf.has(listener)) warn(message);
      this.#warnedOf.add(listener);
    };
  }
}

/** The members of a set at the start, less any that are removed or deleted on the way. */
function* current<T extends object>(registered: Set<T>): Iterable<T> {
  for (const each of [...registered]) {
    if (isDeleted(each)) registered.delete(each);
    if (registered.has(each)) yield each;
  }
}
