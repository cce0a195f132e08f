import { portIndex } from './columns.js';
import type { Row } from './table.js';

const CHANGES_REMEMBERED = 8;

/**
 * One layer's settings for each port. A subnet manager sets most ports alike, so those that have had
 * the same changes share one immutable record.
 */
export class PortSettings<Settings extends object> {
  readonly #initial: Settings;
  readonly #records: Settings[];
  readonly #recent: { old: Settings; changes: Partial<Settings>; result: Settings }[] = [];

  constructor(portCount: number, atPowerOn: Settings) {
    this.#initial = merge(atPowerOn, {});
    this.#records = new Array(portCount).fill(this.#initial);
  }

  of(port: Row): Readonly<Settings> {
    return this.#records[portIndex(port)]!;
  }

  /** Returns whether anything differed. */
  change(port: Row, changes: Partial<Settings>): boolean {
    const old = this.of(port);
    if (includes(old, changes)) return false;
    this.#records[portIndex(port)] = this.#changed(old, changes);
    return true;
  }

  reset(port: Row): void {
    this.#records[portIndex(port)] = this.#initial;
  }

  #changed(old: Settings, changes: Partial<Settings>): Settings {
    for (const known of this.#recent) {
      if (known.old === old && includes(known.result, changes) && includes(changes, known.changes))
        return known.result;
    }
    const result = merge(old, changes);
    if (this.#recent.unshift({ old, changes, result }) > CHANGES_REMEMBERED) this.#recent.pop();
    return result;
  }
}

/** Unlike a spread, this gives every record the same hidden class. */
function merge<Settings>(old: Settings, changes: Partial<Settings>): Settings {
  return Object.assign({}, old, changes);
}

function includes<Settings>(whole: Partial<Settings>, part: Partial<Settings>): boolean {
  for (const key in part) if (whole[key] !== part[key] || !(key in whole)) return false;
  return true;
}
