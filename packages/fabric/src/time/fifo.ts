/** A first-in, first-out queue, on a ring that grows. */
export class Fifo<Item> {
  #items: (Item | undefined)[] = [undefined, undefined];
  #first = 0;
  #size = 0;

  /** How many items wait. */
  get size(): number {
    return this.#size;
  }

  /** The item that is `index` places from the front, if there is one. */
  at(index: number): Item | undefined {
    return index < this.#size ? this.#items[this.#slot(index)] : undefined;
  }

  /** Adds an item at the back. */
  push(item: Item): void {
    if (this.#size === this.#items.length) {
      this.#items = Array.from({ length: 2 * this.#size }, (_, i) => this.at(i));
      this.#first = 0;
    }
    this.#items[this.#slot(this.#size++)] = item;
  }

  /** Takes the item at the front. */
  shift(): Item | undefined {
    if (this.#size === 0) return undefined;
    const item = this.#items[this.#first];
    this.#items[this.#first] = undefined;
    this.#first = this.#slot(1);
    this.#size--;
    return item;
  }

  /** Takes the item at the back. */
  pop(): Item | undefined {
    if (this.#size === 0) return undefined;
    const slot = this.#slot(--this.#size);
    const item = this.#items[slot];
    this.#items[slot] = undefined;
    return item;
  }

  /** Removes the first item that matches, and returns whether there was one. */
  remove(matches: (item: Item) => boolean): boolean {
    let index = 0;
    while (index < this.#size && !matches(this.at(index)!)) index++;
    if (index === this.#size) return false;
    for (; index > 0; index--) this.#items[this.#slot(index)] = this.at(index - 1);
    this.shift();
    return true;
  }

  #slot(index: number): number {
    return (this.#first + index) & (this.#items.length - 1);
  }
}
