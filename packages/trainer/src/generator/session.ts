import { Bench } from '../bench.js';
import { NotifyEvent } from '../constants.js';
import { duration, integer } from '../conversions.js';
import { instance, isDeleted } from '../deletable.js';
import { fail } from '../error.js';
import type { Exerciser } from '../exerciser/exerciser.js';
import { type GeneratorProperties, SETTINGS } from '../exerciser/settings.js';
import type { IGCPacket } from '../packets/packets.js';
import { IGCObject } from '../properties/object.js';
import type { Section } from '../properties/property.js';
import { IGCStatus } from '../readings.js';
import { IGCCallBack, IGCPacketHandler } from './handlers.js';
import { IGCGeneratorInfo } from './list.js';
import { CALLBACK_RULE, HANDLER_RULE, isRequest, type ResultRule } from './results.js';

/** The part of `IGCGenerator` that connects, waits, and calls a script back. */
export abstract class GeneratorSession extends IGCObject {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: GeneratorProperties;
  readonly #bench: Bench;
  readonly #settings = SETTINGS.defaults();
  readonly #handlers = new Set<IGCPacketHandler>();
  readonly #callbacks = new Set<IGCCallBack>();
  readonly #warned = new WeakSet<object>();
  #warn: (message: string) => void = () => {};
  #exerciser: Exerciser | undefined = undefined;
  #port = 0;

  /** One that can connect to the exercisers of a bench. */
  constructor(bench: Bench) {
    super();
    this.#bench = instance('bench', bench, Bench);
  }

  /** Takes an exerciser that no other generator has. It starts empty, and its link stays as it is. */
  Connect(port: number): void {
    if (this.#exerciser)
      fail('E_STATE', `this generator is connected to port ${this.#port} already`);
    const index = integer('port', port, 0, this.#bench.ports.length - 1);
    if (this.#bench.isBusy(index)) fail('E_BUSY', `port ${index} has another generator`);
    this.#port = index;
    this.#start();
  }

  /** Lets the exerciser go, once the packets just sent have left. It stops sending, and answers nothing. */
  Disconnect(): void {
    try {
      this.#exerciser?.finish();
    } finally {
      if (this.#exerciser) this.#bench.restart(this.#port);
      this.#exerciser = undefined;
    }
  }

  /** Whether it has an exerciser. */
  IsConnected(): boolean {
    return this.#exerciser !== undefined;
  }

  /** There is no box to reach, so it only fails unless connected to a node that has power. */
  Ping(): void {
    if (!this.exerciser.context.port.node.powered)
      fail('E_NORESPONSE', `port ${this.#port} has no power`);
  }

  /** Describes its exerciser. */
  GetInfo(): IGCGeneratorInfo {
    this.Ping();
    return new IGCGeneratorInfo(this.#bench, this.#port);
  }

  /** Puts the properties and the exerciser back as new, once the packets just sent have left. The link, handlers and callbacks stay. */
  Reset(): void {
    this.Ping();
    try {
      this.exerciser.finish();
    } finally {
      Object.assign(this.#settings, SETTINGS.defaults());
      this.#start();
    }
  }

  /** Reads the status. */
  StatusRead(): IGCStatus {
    return Object.assign(new IGCStatus(), { values: this.exerciser.status() });
  }

  /** The virtual time, in nanoseconds. */
  GetTime(): number {
    return this.#bench.fabric.clock.now;
  }

  /** Lets virtual time pass. Packets move, and handlers and callbacks run, only while it does. */
  Wait(ns: number): void {
    this.#bench.fabric.clock.run({ forNs: duration('ns', ns) });
  }

  /** Waits for the next `NotifyEvent` of a mask. Returns those that came, or 0 after the timeout. */
  WaitFor(mask: number, timeoutNs: number): number {
    const events = integer('mask', mask, 0, NotifyEvent.NOTIFY_ALL, 'NotifyEvent');
    return this.exerciser.context.events.waitFor(events, duration('timeoutNs', timeoutNs));
  }

  /** Adds a handler to the end of the chain. A packet that none uses up is stored. */
  RegisterPacketHandler(handler: IGCPacketHandler): void {
    this.#handlers.add(instance('handler', handler, IGCPacketHandler));
  }

  /** Takes a handler out of the chain, as deleting it does. */
  UnregisterPacketHandler(handler: IGCPacketHandler): void {
    this.#handlers.delete(instance('handler', handler, IGCPacketHandler));
  }

  /** Adds a callback. */
  RegisterCallBack(callback: IGCCallBack): void {
    this.#callbacks.add(instance('callback', callback, IGCCallBack));
  }

  /** Removes a callback, as deleting it does. */
  UnregisterCallBack(callback: IGCCallBack): void {
    this.#callbacks.delete(instance('callback', callback, IGCCallBack));
  }

  /** Disconnects it first. */
  override Delete(): void {
    this.Disconnect();
    super.Delete();
  }

  /** @internal */
  get exerciser(): Exerciser {
    return this.#exerciser ?? fail('E_NOTCONNECTED', 'this IGCGenerator is not connected');
  }

  /** @internal */
  sections(): Section[] {
    return [{ table: SETTINGS.table, store: this.#settings }];
  }

  /** @internal */
  override pristine(): IGCObject {
    return new (this.constructor as new (bench: Bench) => IGCObject)(this.#bench);
  }

  /** @internal */
  override changed(name: string): void {
    if (name === 'IG_StartPSN') this.#exerciser?.transmitter.restartPsns();
    if (name.startsWith('IG_Receive')) this.#exerciser?.receiver.credits.update();
  }

  #start(): void {
    this.#exerciser = this.#bench.restart(this.#port, this.#settings);
    this.#warn = this.#exerciser.context.warn;
    this.#exerciser.receiver.handle = (packet) => this.#handle(packet);
    this.#exerciser.context.events.listener = {
      wants: (event) =>
        this.#callbacks.size > 0 && [...this.#callbacks].some(({ mask }) => mask & event),
      notify: (event) => this.#notify(event),
    };
  }

  #handle(packet: IGCPacket): boolean {
    for (const handler of current(this.#handlers)) {
      const isUsedUp =
        handler.CheckPacket(packet) &&
        !this.#asks(handler, HANDLER_RULE, handler.HandlePacket(packet));
      if (isUsedUp || isDeleted(packet)) return true;
    }
    return false;
  }

  #asks(listener: object, rule: ResultRule, result: unknown): boolean {
    return isRequest(rule, result, (message) => {
      if (!this.#warned.has(listener)) this.#warn(message);
      this.#warned.add(listener);
    });
  }

  #notify(event: number): void {
    for (const callback of current(this.#callbacks)) {
      if (callback.mask & event && this.#asks(callback, CALLBACK_RULE, callback.Notify(event))) {
        this.#callbacks.delete(callback);
      }
    }
  }
}

/** Those registered at the start, less any that are removed or deleted on the way. */
function* current<T extends object>(registered: Set<T>): Iterable<T> {
  for (const each of [...registered]) {
    if (isDeleted(each)) registered.delete(each);
    if (registered.has(each)) yield each;
  }
}
