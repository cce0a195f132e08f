import { expect, test } from 'vitest';
import { constructorOf, DECLARED } from './declarations.ts';

test("the Tcl binding has the classes' signatures", async () => {
  const classes = DECLARED.flatMap((declared) => {
    const made = constructorOf(declared);
    const methods = declared.methods.filter(({ name }) => name !== 'constructor');
    const members = [...(made ? [{ ...made, name: 'new' }] : []), ...methods];
    return [
      `  ${declared.name}: {`,
      ...members.map(({ name, parameters }) => `    ${name}: '${parameters}',`),
      '  },',
    ];
  });
  const source = [
    "// Generated from the classes' declarations by `pnpm --filter @ibkit/trainer generate`.",
    '',
    'export const SIGNATURES: Readonly<Record<string, Readonly<Record<string, string>>>> = {',
    ...classes,
    '};\n',
  ];
  await expect(source.join('\n')).toMatchFileSnapshot('../src/node/signatures.ts');
});
