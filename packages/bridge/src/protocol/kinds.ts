import type { Layout } from '@ibkit/codec';
import * as control from '../control/messages.js';
import * as umad from '../umad/messages.js';
import { Done, Hello, Join, Refused, Welcome } from './message.js';

/** Every message. Its place here is its kind on the wire, so a new service goes at the end. */
export const MESSAGES = [
  Hello,
  Join,
  Welcome,
  Done,
  Refused,
  ...Object.values(control),
  ...Object.values(umad),
] as readonly Layout[];

const kinds = new Map<object, number>(MESSAGES.map((layout, kind) => [layout, kind]));

export function kindOf(layout: object): number {
  return kinds.get(layout)!;
}
