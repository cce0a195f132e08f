export class Fifo<T> {
  #items: T[] = [];
  #first = 0;

  get size(): number {
    return this.#items.length - this.#first;
  }

  get head(): T | undefined {
    return this.#items[this.#first];
  }

  push(item: T): void {
    this.#items.push(item);
  }

  /** Removes the first item that matches, and returns whether there was one. */
  remove(matches: (item: T) => boolean): boolean {
    const index = this.#items.findIndex((item, at) => at >= this.#first && matches(item));
    if (index >= 0) this.#items.splice(index, 1);
    return index >= 0;
  }

  shift(): T | undefined {
    const item = this.head;
    if (item !== undefined && ++this.#first > this.size) {
      this.#items = this.#items.slice(this.#first);
      this.#first = 0;
    }
    return item;
  }
}
