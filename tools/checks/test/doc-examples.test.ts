// `pnpm generate` writes the outputs into the pages.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { canRun, hasExamples, pagesOf, ROOT, rerun } from '../examples.ts';

const pages = pagesOf(ROOT);
const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');

test.for(pages.filter((page) => page.startsWith('packages/')))('%s has an example', (page) => {
  expect(hasExamples(textOf(page))).toBe(true);
});

test.for(pages.filter((page) => hasExamples(textOf(page))))(
  'the examples in %s print what it says',
  async (page, { skip }) => {
    skip(!canRun(page, textOf(page)));
    await expect(rerun(textOf(page), ROOT)).toMatchFileSnapshot(join(ROOT, page));
  },
);
