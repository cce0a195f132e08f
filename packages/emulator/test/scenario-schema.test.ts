import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod';
import { scenarioFile } from '../dist/scenario/schema.js';

const EXAMPLES = join(import.meta.dirname, '../../../docs/examples/scenarios');
const schema = z.toJSONSchema(scenarioFile, { io: 'input', reused: 'ref' });

test('the published schema is what `pnpm generate` writes', () =>
  expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../scenario.schema.json'));

test('by that schema, Ajv takes the examples and refuses mistakes', () => {
  const isValid = new Ajv().compile(schema);
  const examples = readdirSync(EXAMPLES).filter((name) => name.endsWith('.yaml'));
  expect(examples.length).toBeGreaterThan(3);
  expect(
    examples.filter((name) => !isValid(parse(readFileSync(join(EXAMPLES, name), 'utf8')))),
  ).toEqual([]);
  for (const mistake of [
    { version: 2 },
    { flow: [] },
    { faults: [{ kind: 'flap' }] },
    { faults: [{ kind: 'powerOff', at: 5 }] },
    { expect: [{ trap: 'x' }] },
  ]) {
    expect(isValid({ version: 1, ...mistake })).toBe(false);
  }
});
