import type { Compound, Member } from './measure.js';
import { isGap } from './names.js';
import { rawShape, type Shape } from './tables.js';

const LISTED_CHOICES = 4;

const choices = new WeakMap<Compound, Member[]>();

/** A union's members, but for the gap that sets its size. */
export function choicesOf(union: Compound): Member[] {
  if (!choices.has(union))
    choices.set(
      union,
      union.members.filter(({ name }) => !isGap(name)),
    );
  return choices.get(union)!;
}

/** Whether it is a union that can be read in several ways. Nothing in a header says which. */
export function isOverlay(type: Compound): boolean {
  return type.definition.isUnion && choicesOf(type).length > 1;
}

export function overlayShape({ bits }: Compound, aligned: boolean): Shape {
  return aligned ? { kind: 'bytes', length: bits / 8 } : rawShape(bits, false);
}

/** An anonymous struct or union goes by the name of its first member. */
export function nameOf({ name, type }: Member): string {
  if (name !== undefined || type.kind !== 'compound') return name!;
  const first = choicesOf(type)[0];
  return first ? nameOf(first) : 'reserved';
}

export function describeChoices(union: Compound): string {
  const all = choicesOf(union);
  const listed = all.slice(0, LISTED_CHOICES).map(nameOf).join(', ');
  return `One of ${listed}${all.length > LISTED_CHOICES ? ', ...' : ''}`;
}
