import type { Clock, GmpAddress, MadSendOptions, Timer } from '@ibkit/fabric';
import { MAD_SIZE, MadHeader, RESPONSE_BIT } from '@ibkit/mad';
import { isResponse, usesRmpp } from './mad-kinds.js';
import { TID_AT, TransactionId } from './transaction-id.js';

interface Waiting {
  readonly timer: Timer;
  readonly options: MadSendOptions<GmpAddress>;
}

type Key = number | string;

/** All requests of one agent have the same high half of a transaction ID. */
function requestKey(mad: Uint8Array): Key {
  return TransactionId.get.own(mad, TID_AT) * 256 + MadHeader.get.mgmtClass(mad);
}

/** Different requesters may pick the same transaction ID. */
function responseKey(mad: Uint8Array, { lid }: GmpAddress): Key {
  return `${lid} ${TransactionId.get.owner(mad, TID_AT)} ${requestKey(mad)}`;
}

/**
 * A `MadEndpoint` for MADs that leave as they are given, which is most of them. As on Linux, any MAD
 * with a timeout waits for a response, so a response with one is sent again and then times out.
 * It keeps no copy: a MAD to send must stay as it is, and a response is valid only for the call.
 */
export class SingleMads {
  /** Only the segments of a program's own RMPP share a key. */
  readonly #waiting = new Map<Key, Waiting[]>();

  constructor(
    private readonly clock: Clock,
    private readonly transmit: (mad: Uint8Array, to: GmpAddress) => void,
    /** Gets each MAD that answers no waiting request. */
    private readonly onOther: (mad: Uint8Array, from: GmpAddress) => void,
  ) {}

  send(message: Uint8Array, to: GmpAddress, options: MadSendOptions<GmpAddress> = {}): boolean {
    const mad = message.length < MAD_SIZE ? Buffer.concat([message], MAD_SIZE) : message;
    const key = isResponse(mad) ? responseKey(mad, to) : requestKey(mad);
    const others = this.#waiting.get(key);
    if (others && !usesRmpp(mad)) return false;
    const { timeoutNs } = options;
    if (!timeoutNs) {
      this.transmit(mad, to);
      options.onDone?.({ kind: 'sent' });
      return true;
    }
    let retries = options.retries ?? 0;
    const timer = this.clock.timer(() => {
      if (retries-- > 0) {
        timer.start(timeoutNs);
        this.transmit(mad, to);
      } else {
        this.#remove(key, waiting);
        options.onDone?.({ kind: 'timedOut' });
      }
    });
    const waiting = { timer, options };
    if (others) others.push(waiting);
    else this.#waiting.set(key, [waiting]);
    timer.start(timeoutNs);
    this.transmit(mad, to);
    return true;
  }

  receive(mad: Uint8Array, from: GmpAddress): void {
    const key = MadHeader.get.method(mad) & RESPONSE_BIT ? requestKey(mad) : -1;
    const request = this.#waiting.get(key)?.[0];
    if (request) {
      this.#remove(key, request);
      request.options.onDone?.({ kind: 'answered', response: mad, from });
    } else {
      this.onOther(mad, from);
    }
  }

  reset(): void {
    for (const { timer } of [...this.#waiting.values()].flat()) timer.stop();
    this.#waiting.clear();
  }

  #remove(key: Key, waiting: Waiting): void {
    const all = this.#waiting.get(key)!;
    waiting.timer.stop();
    if (all.length === 1) this.#waiting.delete(key);
    else all.splice(all.indexOf(waiting), 1);
  }
}
