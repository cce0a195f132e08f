import type { Clock, GmpAddress, MadEndpoint, MadSendOptions, Timer } from '@ibkit/fabric';
import { MAD_SIZE, MadHeader, RESPONSE_BIT } from '@ibkit/mad';
import { TID_AT, TransactionId } from './transaction-id.js';

/** What an agent needs of the layer below it. */
export type Transactions = Pick<MadEndpoint<GmpAddress>, 'send' | 'receive' | 'reset'>;

interface Waiting {
  readonly timer: Timer;
  readonly options: MadSendOptions<GmpAddress>;
}

/** All requests of one agent have the same high half of a transaction ID. */
function keyOf(mad: Uint8Array): number {
  return TransactionId.get.own(mad, TID_AT) * 256 + MadHeader.get.mgmtClass(mad);
}

/**
 * A `MadEndpoint` for an agent that leaves RMPP alone, which is most of them. It keeps no copy of
 * what it is given: a request must stay as it is, and a response is valid only for the call.
 */
export class SingleMads implements Transactions {
  readonly #waiting = new Map<number, Waiting>();

  constructor(
    private readonly clock: Clock,
    private readonly transmit: (mad: Uint8Array, to: GmpAddress) => void,
    /** Gets each MAD that answers no waiting request. */
    private readonly onOther: (mad: Uint8Array, from: GmpAddress) => void,
  ) {}

  send(message: Uint8Array, to: GmpAddress, options: MadSendOptions<GmpAddress> = {}): boolean {
    const mad = message.length < MAD_SIZE ? Buffer.concat([message], MAD_SIZE) : message;
    const { timeoutNs } = options;
    if (!timeoutNs || MadHeader.get.method(mad) & RESPONSE_BIT) {
      this.transmit(mad, to);
      options.onDone?.({ kind: 'sent' });
      return true;
    }
    const key = keyOf(mad);
    if (this.#waiting.has(key)) return false;
    let retries = options.retries ?? 0;
    const timer = this.clock.timer(() => {
      if (retries-- > 0) {
        timer.start(timeoutNs);
        this.transmit(mad, to);
      } else {
        this.#waiting.delete(key);
        options.onDone?.({ kind: 'timedOut' });
      }
    });
    this.#waiting.set(key, { timer, options });
    timer.start(timeoutNs);
    this.transmit(mad, to);
    return true;
  }

  receive(mad: Uint8Array, from: GmpAddress): void {
    const key = MadHeader.get.method(mad) & RESPONSE_BIT ? keyOf(mad) : -1;
    const request = this.#waiting.get(key);
    if (request) {
      this.#waiting.delete(key);
      request.timer.stop();
      request.options.onDone?.({ kind: 'answered', response: mad, from });
    } else {
      this.onOther(mad, from);
    }
  }

  reset(): void {
    for (const { timer } of this.#waiting.values()) timer.stop();
    this.#waiting.clear();
  }
}
