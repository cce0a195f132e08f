import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MANUAL, MANUAL_CONSTANTS } from './manual.ts';
import { CLASSES, PAGE } from './reference-page.ts';

test('docs/trainer-reference.md is what `pnpm generate` writes', () =>
  expect(PAGE).toMatchFileSnapshot('../../../docs/trainer-reference.md'));

test('it has every name of the manual, under its class', () => {
  const listed = CLASSES.flatMap(({ name, methods, properties }) => [
    name,
    ...[...methods, ...properties].map((member) => `${name}.${member.name}`),
  ]);
  const known = [...MANUAL].flatMap(([name, members]) => [
    name,
    ...members.map((each) => `${name}.${each}`),
  ]);
  expect(known.filter((name) => !listed.includes(name))).toEqual([]);
  expect(MANUAL_CONSTANTS.filter((name) => !PAGE.includes(`\`${name}\``))).toEqual([]);
});

test('no class, method or property of a packet or generator is missing from the tests', () => {
  const sources = ['.', '../../emulator/test'].flatMap((folder) =>
    readdirSync(join(import.meta.dirname, folder))
      .filter((file) => (folder === '.' ? /^rig|test\.ts$/ : /^(tcl|trainer)/).test(file))
      .map((file) => readFileSync(join(import.meta.dirname, folder, file), 'utf8')),
  );
  const used = new Set(sources.join().match(/\w+/g));
  // The tests of attributes go through all their properties by themselves.
  const names = CLASSES.filter(({ name }) => name !== 'Deletable').flatMap(
    ({ name, base, methods, properties }) => [
      name,
      ...[...methods, ...(base?.endsWith('Attribute') ? [] : properties)].map((each) => each.name),
    ],
  );
  expect(names.filter((name) => !used.has(name))).toEqual([]);
});
