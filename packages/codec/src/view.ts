import { describeUnknownKey } from './checks.js';
import { byPhase, coderOf } from './engine/coders.js';
import {
  AT,
  BYTES,
  type Coder,
  type Engine,
  type Reader,
  type ViewClass,
  type ViewState,
} from './engine/engine.js';
import { rejectField } from './engine/problems.js';
import { fieldNamesOf, IS_VIEW, SPREAD_VIEW, VIEW_KEY } from './engine/value-keys.js';
import { CodecError } from './errors.js';
import type { Field } from './fields/field.js';
import {
  elementCount,
  endByte,
  firstByte,
  type PlacedField,
  type Plan,
  placeElement,
} from './fields/placement.js';
import { byCase, tagOf } from './fields/variants.js';

/** Node's console prints what this method returns, where it would print no accessor. */
const INSPECT = Symbol.for('nodejs.util.inspect.custom');

export function viewer(plan: Plan, engine: Engine): Reader {
  return engine.viewer(plan, structView(plan, engine));
}

/** Only a key that no view has gets this far up the prototype chain, so fields pay nothing for it. */
function refusingPrototype(path: string, fault: (key: string) => string): object {
  return new Proxy(
    {},
    {
      set(target, key, value, receiver) {
        if (typeof key === 'symbol') return Reflect.set(target, key, value, receiver);
        throw new CodecError(path, 0, fault(key));
      },
    },
  );
}

function viewClass(
  path: string,
  properties: PropertyDescriptorMap,
  fault: (key: string) => string,
  snapshot: () => Coder,
  engine: Engine,
): ViewClass {
  function toJSON(this: ViewState): unknown {
    return snapshot().read(this[BYTES], this[AT]);
  }
  // A copy of a view holds this, which stops `JSON.stringify` and `structuredClone` too.
  const View = engine.viewClass({
    toJSON(): never {
      throw new CodecError(path, 0, SPREAD_VIEW);
    },
  });
  // So that the constructor's stores stop short of the proxy.
  const own = { writable: true };
  Object.setPrototypeOf(View.prototype, refusingPrototype(path, fault));
  Object.defineProperties(View.prototype, {
    [VIEW_KEY]: own,
    [BYTES]: own,
    [AT]: own,
    [IS_VIEW]: { value: true },
    toJSON: { value: toJSON },
    [INSPECT]: { value: toJSON },
    ...properties,
  });
  return View;
}

function structView(plan: Plan, engine: Engine): ViewClass {
  const setters = engine.setters(plan);
  const properties = plan.fields.map((placed, i) => [
    placed.name,
    { ...engine.viewProperty(fieldViewer(placed, plan, engine), setters[i]!), enumerable: true },
  ]);
  const fault = (key: string): string => describeUnknownKey(key, fieldNamesOf(plan));
  return viewClass(
    plan.name,
    Object.fromEntries(properties),
    fault,
    () => engine.structCoder(plan),
    engine,
  );
}

/** Like a coder's `read`, but whatever has parts stays in the buffer. */
function fieldViewer(placed: PlacedField, plan: Plan, engine: Engine): Coder['read'] {
  const [first, end] = [firstByte(placed), endByte(placed)];
  switch (placed.field.kind) {
    case 'bytes':
      return (bytes, at) => bytes.subarray(at + first, at + end);
    case 'struct': {
      const View = structView(placed.field as Field & Plan, engine);
      return (bytes, at) => new View(bytes, at + first);
    }
    case 'variant': {
      const tag = engine.scalarCoder(tagOf(placed, plan));
      const choose = byCase(placed, plan, (choice) => fieldViewer(choice, plan, engine));
      return (bytes, at) => choose(tag.read(bytes, at))(bytes, at);
    }
    case 'array':
      return arrayViewer(placed, plan, engine);
    default:
      return coderOf(placed, plan, engine).read;
  }
}

function arrayViewer(placed: PlacedField, plan: Plan, engine: Engine): Coder['read'] {
  const length = elementCount(placed.field);
  const elements = byPhase(placed, plan, (element) => ({
    view: fieldViewer(element, plan, engine),
    coder: coderOf(element, plan, engine),
  }));
  const properties: PropertyDescriptorMap = {
    length: { value: length },
    [Symbol.iterator]: { value: Array.prototype.values },
  };
  for (let i = 0; i < length; i++) {
    const { view, coder } = elements.at(i);
    const skip = elements.skip(i);
    properties[i] = {
      get(this: ViewState): unknown {
        return view(this[BYTES], this[AT] + skip);
      },
      set(this: ViewState, value: unknown): void {
        if (!coder.fits(value)) rejectField(placeElement(placed, i, plan.bitOrder), plan, value);
        coder.write(this[BYTES], this[AT] + skip, value);
      },
    };
  }
  const fault = (key: string): string => `there is no element ${key} among its ${length}`;
  const View = viewClass(
    `${plan.name}.${placed.name}`,
    properties,
    fault,
    () => coderOf(placed, plan, engine),
    engine,
  );
  return (bytes, at) => new View(bytes, at);
}
