const DELAY_MS = 1000;
const INTERVAL_MS = 200;

/** One line on a terminal's stderr that says how far a long job has come. */
export class ProgressLine {
  #dueMs = performance.now() + DELAY_MS;
  #isShown = false;

  /** Cheap to call often: `describe` is asked only when the line is redrawn. */
  update(describe: () => string): void {
    if (!process.stderr.isTTY || performance.now() < this.#dueMs) return;
    this.#dueMs = performance.now() + INTERVAL_MS;
    this.clear();
    process.stderr.write(describe().slice(0, (process.stderr.columns || 80) - 1));
    this.#isShown = true;
  }

  clear(): void {
    if (!this.#isShown) return;
    process.stderr.cursorTo(0);
    process.stderr.clearLine(0);
    this.#isShown = false;
  }
}
