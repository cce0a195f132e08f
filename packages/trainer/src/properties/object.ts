import { Deletable } from '../deletable.js';
import { fail, quote } from '../error.js';
import { formatValue, type IGCVal, type PropertyValue, unbox } from '../value.js';
import type { Property, Section } from './property.js';

/** What `Set` takes for a property that holds `T`. Text is a numeral, or the name of a value. */
export type Settable<T> =
  | IGCVal
  | (T extends number | bigint
      ? number | bigint | boolean | string
      : T extends readonly unknown[]
        ? readonly (number | bigint)[]
        : T);

/** An object with properties, which are known by name. */
export abstract class IGCObject extends Deletable {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: object;

  /** @internal */
  abstract sections(): readonly Section[];

  /** @internal An object like this one as it was made. */
  pristine(): IGCObject {
    return new (this.constructor as new () => IGCObject)();
  }

  /** @internal */
  changed(_name: string, _toDefault: boolean): void {}

  /** @internal Why there is no such property. */
  whyAbsent(name: string): string {
    const plain = (text: string): string => text.toLowerCase().replaceAll('_', '');
    const near = this.Names().find((other) => plain(other) === plain(name));
    const hint = near ? `; did you mean ${near}?` : '';
    return `${this.constructor.name} has no property ${quote(name)}${hint}`;
  }

  /** Writes a property. A value that does not fit is an error, and changes nothing. */
  Set<Name extends keyof this['properties'] & string>(
    name: Name,
    value: Settable<this['properties'][Name]>,
  ): void {
    this.write(name, value);
  }

  /** Reads a property. */
  Get<Name extends keyof this['properties'] & string>(name: Name): this['properties'][Name] {
    return this.read(name) as this['properties'][Name];
  }

  /** Puts one property, or all, back to the default. */
  Default(name?: keyof this['properties'] & string): void {
    if (name !== undefined) this.#find(name);
    const pristine = this.pristine();
    for (const each of name === undefined ? this.Names() : [name]) {
      this.write(each, pristine.read(each), true);
    }
  }

  /** The names of the properties that it has now. */
  Names(): string[] {
    return this.sections().flatMap(({ table }) => [...table.keys()]);
  }

  /** Its class, and a line for each property. */
  override Print(): string {
    const names = this.Names();
    const width = Math.max(...names.map(({ length }) => length));
    const lines = names.map((name) => `  ${name.padEnd(width)}  ${formatValue(this.read(name))}`);
    return [this.constructor.name, ...lines].join('\n');
  }

  /** @internal */
  read(name: string): PropertyValue {
    const [property, store] = this.#find(name);
    return property.read(store);
  }

  /** @internal */
  write(name: string, value: unknown, toDefault = false): void {
    const [property, store] = this.#find(name);
    property.write(store, unbox(value));
    this.changed(name, toDefault);
  }

  #find(name: string): [Property<unknown>, unknown] {
    for (const { table, store } of this.sections()) {
      const property = table.get(name);
      if (property) return [property, store];
    }
    return fail('E_PROPERTY', this.whyAbsent(String(name)));
  }
}

export function setAll(object: IGCObject, values: Readonly<Record<string, unknown>>): void {
  for (const [name, value] of Object.entries(values)) object.write(name, value);
}
