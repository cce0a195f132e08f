import { COUNTER_NAMES, type Fault } from '@ibkit/fabric';
import * as z from 'zod';
import { chance, duration, name, whole } from './values.js';

const place = {
  node: name.optional().describe("A node's id, description or GUID"),
  port: whole(0, 254).optional().describe('It may be left out where the node has one cable'),
};

const number = whole(0).optional();
const packets = {
  match: z
    .strictObject({
      slid: number,
      dlid: number,
      vl: number,
      sl: number,
      opcode: z
        .union([whole(0, 255), z.string()])
        .optional()
        .describe('A number, or a name such as rcWriteMiddle'),
      destQp: number,
      psn: number,
      mgmtClass: number,
      method: number,
      attributeId: number,
    })
    .optional(),
  nth: whole(1).optional().describe('The first match to be picked, counting from 1'),
  count: z
    .union([whole(1), z.literal('all').transform(() => Infinity)])
    .optional()
    .describe('How many matches in a row'),
  chance: chance.optional(),
};

const rate = {
  width: z.literal([1, 2, 4, 8, 12]).optional(),
  speed: z.enum(['SDR', 'DDR', 'QDR', 'FDR10', 'FDR', 'EDR', 'HDR', 'NDR', 'XDR']).optional(),
};

const FIELDS: Record<Fault['kind'], z.ZodRawShape> = {
  loss: { chance },
  drop: packets,
  corrupt: packets,
  duplicate: packets,
  delay: { ...packets, delay: duration },
  bitErrors: { rate: chance },
  pullCable: {},
  plugCable: {},
  addCable: { to: z.strictObject(place), ...rate },
  flap: { down: duration, up: duration, times: whole(1, 10_000) },
  degrade: rate,
  powerOff: {},
  powerOn: {},
  withholdCredits: { vl: number },
  ignoreCredits: {},
  overrun: {},
  stopFlowControl: {},
  rename: { description: z.string() },
  setSystemImageGuid: { guid: z.string('expected a GUID in quotes, such as "0x2c9030001"').min(1) },
  setCounter: { counter: z.enum(COUNTER_NAMES), value: z.union([whole(0), z.string()]) },
  repair: {},
};

/** A file gives these with a unit, and the library in nanoseconds. */
const TIMES: Record<string, string> = {
  at: 'afterNs',
  for: 'forNs',
  delay: 'delayNs',
  down: 'downNs',
  up: 'upNs',
};

const [first, ...others] = Object.entries(FIELDS).map(([kind, fields]) =>
  z.strictObject({
    kind: z.literal(kind),
    ...place,
    at: duration.optional().describe('When it strikes, after bring-up'),
    for: duration.optional().describe('It is undone after this long'),
    ...fields,
  }),
);

export const fault: z.ZodType<Fault> = z
  .discriminatedUnion(
    'kind',
    [first!, ...others],
    `expected one of ${Object.keys(FIELDS).join(', ')}`,
  )
  .transform(
    (fields) =>
      Object.fromEntries(
        Object.entries(fields).map(([key, value]) => [TIMES[key] ?? key, value]),
      ) as unknown as Fault,
  );
