import { type Family, integer } from '../conversions.js';
import type { PropertyValue } from '../value.js';

/** How one property is read from, and written to, whatever stores it. */
export interface Property<Store> {
  /** What it can hold, in words. */
  readonly range: string;
  /** The layout and field that it stands for, if any. */
  readonly field?: string;
  read(store: Store): PropertyValue;
  /** Changes nothing if the value does not fit. */
  write(store: Store, value: unknown): void;
}

export type Table<Store> = ReadonlyMap<string, Property<Store>>;

/** Some of an object's properties, and where their values are. */
export interface Section<Store = unknown> {
  readonly table: Table<Store>;
  readonly store: Store;
}

export type Ranges<T> = Record<
  keyof T,
  readonly [least: number, most: number, initial: number, family?: Family]
>;

/** Properties that are plain numbers in an object. */
export class Numbers<T extends Record<keyof T, number>> {
  readonly table: Table<T>;
  readonly #initial: T;

  constructor(ranges: Ranges<T>) {
    const rows = Object.entries(ranges) as [keyof T & string, Ranges<T>[keyof T]][];
    this.#initial = Object.fromEntries(rows.map(([name, row]) => [name, row[2]])) as T;
    this.table = new Map(
      rows.map(([name, [least, most, , family]]): [string, Property<T>] => [
        name,
        {
          range: most === Number.MAX_SAFE_INTEGER ? `${least} up` : `${least} to ${most}`,
          read: (store) => store[name],
          write(store, value) {
            store[name] = integer(name, value, least, most, family) as T[typeof name];
          },
        },
      ]),
    );
  }

  defaults(): T {
    return { ...this.#initial };
  }
}

export const FLAG = [0, 1, 0] as const;
export const COUNT: readonly [number, number, number] = [0, Number.MAX_SAFE_INTEGER, 0];
