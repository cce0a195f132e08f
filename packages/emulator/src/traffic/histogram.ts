/** Buckets are this much wider than the one before, which bounds a percentile's error. */
const GROWTH = 1.001;

/** Percentiles of any number of positive values, in little memory. */
export class Histogram {
  readonly #buckets = new Map<number, { count: number; largest: number }>();
  #count = 0;

  add(value: number): void {
    const index = Math.floor(Math.log(value) / Math.log(GROWTH));
    const bucket = this.#buckets.get(index) ?? { count: 0, largest: value };
    if (bucket.count++ === 0) this.#buckets.set(index, bucket);
    bucket.largest = Math.max(bucket.largest, value);
    this.#count++;
  }

  /** From the smallest values up. */
  get buckets(): { count: number; largest: number }[] {
    return [...this.#buckets.values()].sort((a, b) => a.largest - b.largest);
  }

  /** By nearest rank; 0 if there are no values. */
  percentile(percent: number): number {
    let left = Math.ceil((this.#count * percent) / 100);
    for (const { count, largest } of this.buckets) {
      left -= count;
      if (left <= 0) return largest;
    }
    return 0;
  }
}
