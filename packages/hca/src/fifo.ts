/** A queue on a ring that grows. */
export class Fifo<Item> {
  #items: (Item | undefined)[] = [undefined, undefined];
  #first = 0;
  #size = 0;

  get size(): number {
    return this.#size;
  }

  at(index: number): Item | undefined {
    return index < this.#size ? this.#items[this.#slot(index)] : undefined;
  }

  push(item: Item): void {
    if (this.#size === this.#items.length) {
      this.#items = Array.from({ length: 2 * this.#size }, (_, i) => this.at(i));
      this.#first = 0;
    }
    this.#items[this.#slot(this.#size++)] = item;
  }

  shift(): Item | undefined {
    if (this.#size === 0) return undefined;
    const item = this.#items[this.#first];
    this.#items[this.#first] = undefined;
    this.#first = this.#slot(1);
    this.#size--;
    return item;
  }

  pop(): Item | undefined {
    if (this.#size === 0) return undefined;
    const slot = this.#slot(--this.#size);
    const item = this.#items[slot];
    this.#items[slot] = undefined;
    return item;
  }

  #slot(index: number): number {
    return (this.#first + index) & (this.#items.length - 1);
  }
}
