import { isDeleted } from '../deletable.js';
import { fail, quote } from '../error.js';

/** The words by which a Tcl script knows objects. None is ever used twice. */
export class Handles {
  readonly #objects = new Map<string, object>();
  readonly #handles = new Map<object, string>();
  #made = 0;

  has(object: object): boolean {
    return this.#handles.has(object);
  }

  of(object: object): string {
    const handle = this.#handles.get(object) ?? `${object.constructor.name}@${++this.#made}`;
    this.#handles.set(object, handle);
    this.#objects.set(handle, object);
    return handle;
  }

  /** Whether a word is a handle, or was one. */
  isHandle(word: string): boolean {
    return Number(/^IGC\w{1,40}@(\d{1,15})$/.exec(word)?.[1]) <= this.#made;
  }

  find(what: string, word: string): object {
    const object = this.#objects.get(word);
    if (object && !isDeleted(object)) return object;
    if (this.isHandle(word)) fail('E_DELETED', `${what}: ${word} was deleted`);
    if (word === '')
      fail('E_TYPE', `${what}: no handle was given; did a wait for a packet time out?`);
    return fail('E_TYPE', `${what}: ${quote(word)} is not a handle`);
  }

  forget(object: object): void {
    this.#objects.delete(this.#handles.get(object) ?? '');
    this.#handles.delete(object);
  }
}
