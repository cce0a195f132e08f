import { type Counters, type PortTotals, TOTAL_NAMES } from '../link/counters.js';
import type { Row } from '../link/table.js';

const NAMES: ReadonlySet<unknown> = new Set(TOTAL_NAMES);

const isTotal = (key: unknown): key is keyof PortTotals => NAMES.has(key);

/** What a view stands for. Node prints the target of a proxy, so that tells it how. */
const TARGET = {
  [Symbol.for('nodejs.util.inspect.custom')]() {
    return { ...this };
  },
};

/** A record with a getter for each total would spread and list too, but take microseconds to make. */
class Traps implements ProxyHandler<typeof TARGET> {
  constructor(
    private readonly counters: Counters,
    private readonly port: Row,
  ) {}

  get(target: object, key: string | symbol): unknown {
    return isTotal(key) ? this.counters.get(this.port, key) : Reflect.get(target, key);
  }

  set(_: object, key: string | symbol, value: number): boolean {
    if (isTotal(key)) this.counters.set(this.port, key, value);
    return isTotal(key);
  }

  has(_: object, key: string | symbol): boolean {
    return isTotal(key);
  }

  ownKeys(): readonly string[] {
    return TOTAL_NAMES;
  }

  getOwnPropertyDescriptor(target: object, key: string | symbol): PropertyDescriptor | undefined {
    if (!isTotal(key)) return undefined;
    return { value: this.get(target, key), writable: true, enumerable: true, configurable: true };
  }
}

/** A port's totals as a live record, which reads and writes its row. */
export function totalsView(counters: Counters, port: Row): PortTotals {
  return new Proxy(TARGET, new Traps(counters, port)) as unknown as PortTotals;
}
