import type { Bench } from '../bench/bench.js';
import { IGCGeneratorInfo } from '../bench/list.js';
import { integer } from '../conversions.js';
import { fail } from '../error.js';
import type { Exerciser } from '../exerciser/exerciser.js';
import { type GeneratorProperties, SETTINGS } from '../exerciser/settings.js';
import type { Listeners } from './listeners.js';

/** A generator's hold on one exerciser of a bench. Connecting and resetting each make a new exerciser. */
export class Connection {
  /** The generator's properties, which can be set before it connects. */
  readonly settings: GeneratorProperties = SETTINGS.defaults();
  #exerciser: Exerciser | undefined = undefined;
  #port = 0;

  constructor(
    readonly bench: Bench,
    private readonly listeners: Listeners,
  ) {}

  get isOpen(): boolean {
    return this.#exerciser !== undefined;
  }

  get exerciser(): Exerciser {
    return this.#exerciser ?? fail('E_NOTCONNECTED', 'this IGCGenerator is not connected');
  }

  connect(port: number): void {
    if (this.#exerciser)
      fail('E_STATE', `this generator is connected to port ${this.#port} already`);
    const index = integer('port', port, 0, this.bench.ports.length - 1);
    if (this.bench.isBusy(index)) fail('E_BUSY', `port ${index} has another generator`);
    this.#port = index;
    this.#start();
  }

  disconnect(): void {
    try {
      this.#exerciser?.finish();
    } finally {
      if (this.#exerciser) this.bench.restart(this.#port);
      this.#exerciser = undefined;
    }
  }

  reset(): void {
    this.ping();
    try {
      this.exerciser.finish();
    } finally {
      Object.assign(this.settings, SETTINGS.defaults());
      this.#start();
    }
  }

  ping(): void {
    if (!this.exerciser.context.port.node.powered)
      fail('E_NORESPONSE', `port ${this.#port} has no power`);
  }

  info(): IGCGeneratorInfo {
    this.ping();
    return new IGCGeneratorInfo(this.bench, this.#port);
  }

  #start(): void {
    this.#exerciser = this.bench.restart(this.#port, this.settings);
    const { context } = this.#exerciser;
    context.events.listener = this.listeners.asOne(context.warn);
  }
}
