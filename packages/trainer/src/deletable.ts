import { fail, quote } from './error.js';

const deleted = new WeakSet<object>();

/** What the trainer's objects share: a printed form, and the manual's destructor. */
export abstract class Deletable {
  /** The object as text, which `toString` gives too. */
  Print(): string {
    return this.constructor.name;
  }

  /** The destructor. Any later use of the object is an error. */
  Delete(): void {
    deleted.add(this);
    for (let type = Object.getPrototypeOf(this); type; type = Object.getPrototypeOf(type)) {
      for (const name of Object.getOwnPropertyNames(type).filter((name) => /^[A-Z]/.test(name))) {
        const value = () => fail('E_DELETED', `${name}: this ${this.constructor.name} was deleted`);
        Object.defineProperty(this, name, { value, configurable: true });
      }
    }
  }

  /** The same as `Print`. */
  toString(): string {
    return this.Print();
  }
}

export const isDeleted = (object: object): boolean => deleted.has(object);

/** An argument that must be a live object of a class. */
export function instance<T extends object>(
  what: string,
  value: unknown,
  type: abstract new (...args: never[]) => T,
): T {
  if (!(value instanceof type))
    fail('E_TYPE', `${what}: expected an ${type.name}, not ${quote(value)}`);
  if (deleted.has(value)) fail('E_DELETED', `${what}: this ${value.constructor.name} was deleted`);
  return value;
}
