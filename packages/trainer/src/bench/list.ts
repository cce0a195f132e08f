import { formatGuid } from '@ibkit/packet';
import { integer } from '../conversions.js';
import { Deletable, instance } from '../deletable.js';
import { Bench } from './bench.js';

/** One exerciser, as it was when it was listed. */
export class IGCGeneratorInfo extends Deletable {
  readonly #port: number;
  readonly #serial: string;
  readonly #isBusy: boolean;

  /** @internal */
  constructor(bench: Bench, port: number, isBusy: boolean = bench.isBusy(port)) {
    super();
    this.#port = port;
    this.#serial = formatGuid(bench.ports[port]!.guid);
    this.#isBusy = isBusy;
  }

  /** The number to give `Connect`. */
  GetPort(): number {
    return this.#port;
  }

  /** Its port's GUID, as text. */
  GetSerial(): string {
    return this.#serial;
  }

  /** Whether a generator was connected to it. */
  IsBusy(): boolean {
    return this.#isBusy;
  }

  /** Its port number and serial, and whether it was busy. */
  override Print(): string {
    return `exerciser ${this.#port}, serial ${this.#serial}${this.#isBusy ? ', busy' : ''}`;
  }
}

/** The exercisers of a bench. */
export class IGCGeneratorList extends Deletable {
  readonly #bench: Bench;
  #busy: boolean[] = [];

  /** Scans the bench. */
  constructor(bench: Bench) {
    super();
    this.#bench = instance('bench', bench, Bench);
    this.Rescan();
  }

  /** Looks again. */
  Rescan(): void {
    this.#busy = this.#bench.ports.map((_, port) => this.#bench.isBusy(port));
  }

  /** How many there are. */
  Count(): number {
    return this.#busy.length;
  }

  /** One of them. It is also the manual's `operator[]`. */
  Get(index: number): IGCGeneratorInfo {
    const port = integer('index', index, 0, this.#busy.length - 1);
    return new IGCGeneratorInfo(this.#bench, port, this.#busy[port]);
  }

  /** A line for each. */
  override Print(): string {
    return this.#busy.map((_, port) => this.Get(port)).join('\n');
  }
}
