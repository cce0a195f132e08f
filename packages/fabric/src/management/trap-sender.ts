import type { Input } from '@ibkit/codec';
import { GenericSmpNotice, LidRoutedSmp, Method, MgmtClass, SmpAttribute } from '@ibkit/mad';
import { timeoutNs } from '../link/settings.js';
import type { Timer } from '../time/timers.js';
import { AGENT_LATENCY_NS } from './listeners.js';
import type { ManagedNode, ManagedPort, NodeTrap, TrapDetails, Traps } from './managed.js';

type NoticeInput = Input<typeof GenericSmpNotice>;

const PRODUCER_TYPES = { adapter: 1, switch: 2, router: 3 };
const NOTICE_TYPES = { urgent: 1, security: 2, informational: 4 };

const SHORTEST_REPEAT_NS = 1e6;
const LONGEST_REPEAT_NS = 60e9;

/** A trap that has not been repressed yet. */
interface Outstanding {
  readonly port: ManagedPort;
  readonly key: number;
  readonly repeat: Timer;
  /** The latest notice of its kind, if that has not been sent yet. */
  news: Uint8Array | undefined;
  notice: Uint8Array;
  transactionId: bigint;
  sentNs: number;
  waitNs: number;
}

/**
 * Sends a node's traps to the subnet manager, each until it is repressed. The wait starts at the
 * port's SubnetTimeout and doubles, so that repeats cannot keep the clock busy for ever. One trap of
 * a kind is outstanding at a time, and the latest of those raised meanwhile follows it.
 */
export class TrapSender implements Traps {
  readonly #outstanding = new Map<number, Outstanding>();
  #lastTransactionId = 0n;

  constructor(private readonly node: ManagedNode) {}

  raise<Trap extends NodeTrap>(
    port: ManagedPort,
    trapNumber: Trap,
    details: TrapDetails<Trap>,
    subject: number = port.number,
  ): void {
    if (port.smLid === 0 || port.lid === 0) return;
    const type = trapNumber >= 256 ? 'security' : trapNumber >= 144 ? 'informational' : 'urgent';
    const notice = GenericSmpNotice.encode({
      isGeneric: true,
      type: NOTICE_TYPES[type],
      producerType: PRODUCER_TYPES[this.node.spec.kind],
      trapNumber,
      issuerLid: port.lid,
      details,
    } as NoticeInput);
    const key = trapNumber * 0x10000 + subject;
    const trap = this.#outstanding.get(key) ?? this.#open(port, key, notice);
    const isDue = this.node.fabric.clock.now - trap.sentNs >= SHORTEST_REPEAT_NS;
    trap.news = notice;
    if (isDue) this.#sendSoon(trap);
  }

  repress(transactionId: bigint): void {
    for (const trap of this.#outstanding.values()) {
      if (trap.transactionId !== transactionId) continue;
      if (trap.news) this.#sendSoon(trap);
      else this.#close(trap);
    }
  }

  clear(): void {
    for (const trap of this.#outstanding.values()) this.#close(trap);
  }

  #open(port: ManagedPort, key: number, notice: Uint8Array): Outstanding {
    const repeat = this.node.fabric.clock.timer(() => this.#send(trap), { background: true });
    const trap: Outstanding = {
      port,
      key,
      repeat,
      notice,
      news: undefined,
      transactionId: -1n,
      sentNs: -Infinity,
      waitNs: 0,
    };
    this.#outstanding.set(key, trap);
    return trap;
  }

  #close(trap: Outstanding): void {
    trap.repeat.stop();
    this.#outstanding.delete(trap.key);
  }

  #sendSoon(trap: Outstanding): void {
    const { clock } = this.node.fabric;
    trap.repeat.stop();
    trap.sentNs = clock.now;
    trap.transactionId = -1n;
    clock.after(AGENT_LATENCY_NS, () => {
      if (this.#outstanding.get(trap.key) === trap) this.#send(trap);
    });
  }

  #send(trap: Outstanding): void {
    const { port, news } = trap;
    if (news) {
      trap.notice = news;
      trap.news = undefined;
      trap.transactionId = ++this.#lastTransactionId;
      trap.waitNs = Math.max(timeoutNs(port.settings.subnetTimeout), SHORTEST_REPEAT_NS);
    } else if (trap.waitNs < LONGEST_REPEAT_NS) {
      trap.waitNs *= 2;
    }
    trap.sentNs = this.node.fabric.clock.now;
    trap.repeat.start(trap.waitNs);
    if (port.state === 'down' || port.smLid === 0) return;
    const mad = LidRoutedSmp.encode({
      baseVersion: 1,
      mgmtClass: MgmtClass.lidRoutedSmp,
      classVersion: 1,
      method: Method.trap,
      transactionId: trap.transactionId,
      attributeId: SmpAttribute.notice,
      data: trap.notice,
    });
    this.node.smps.send(port, mad, port.smLid);
  }
}
