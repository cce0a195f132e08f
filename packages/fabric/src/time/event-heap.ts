/** A binary heap of items by time. Items with equal times come out in the order they went in. */
export class EventHeap<Item> {
  #times = new Float64Array(256);
  #serials = new Float64Array(256);
  readonly #items: (Item | undefined)[] = [];
  #size = 0;
  #pushed = 0;
  /** The time of the item that `pop` would return; `Infinity` if there is none. */
  nextTime = Infinity;
  nextSerial = Infinity;

  get size(): number {
    return this.#size;
  }

  /** Serial numbers must rise from one call to the next. */
  push(time: number, item: Item, serial: number = this.#pushed++): void {
    if (this.#size === this.#times.length) this.#grow();
    const times = this.#times;
    const serials = this.#serials;
    const items = this.#items;
    let hole = this.#size++;
    while (hole > 0) {
      const parent = (hole - 1) >> 1;
      if (times[parent]! <= time) break;
      times[hole] = times[parent]!;
      serials[hole] = serials[parent]!;
      items[hole] = items[parent];
      hole = parent;
    }
    times[hole] = time;
    serials[hole] = serial;
    items[hole] = item;
    this.nextTime = times[0]!;
    this.nextSerial = serials[0]!;
  }

  peek(): Item {
    return this.#items[0]!;
  }

  pop(): Item {
    const times = this.#times;
    const serials = this.#serials;
    const items = this.#items;
    const first = items[0]!;
    const size = --this.#size;
    const time = times[size]!;
    const serial = serials[size]!;
    let hole = 0;
    for (let child = 1; child < size; child = 2 * hole + 1) {
      if (child + 1 < size) {
        const left = times[child]!;
        const right = times[child + 1]!;
        if (right < left || (right === left && serials[child + 1]! < serials[child]!)) child++;
      }
      const childTime = times[child]!;
      if (time < childTime || (time === childTime && serial < serials[child]!)) break;
      times[hole] = childTime;
      serials[hole] = serials[child]!;
      items[hole] = items[child];
      hole = child;
    }
    times[hole] = time;
    serials[hole] = serial;
    items[hole] = items[size];
    items[size] = undefined;
    this.nextTime = size > 0 ? times[0]! : Infinity;
    this.nextSerial = size > 0 ? serials[0]! : Infinity;
    return first;
  }

  #grow(): void {
    const times = new Float64Array(2 * this.#size);
    const serials = new Float64Array(2 * this.#size);
    times.set(this.#times);
    serials.set(this.#serials);
    this.#times = times;
    this.#serials = serials;
  }
}
