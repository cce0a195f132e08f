import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { scratchPath } from '#oracle';
import { ibkit } from './cli.ts';

test.for([
  ['absolute', (path) => path],
  ['relative', (path) => relative('.', path)],
])('a report names files but no folders, given an %s path', async ([, spell]) => {
  const top = scratchPath();
  const folder = join(top, 'secret (client) $& é');
  mkdirSync(join(folder, 'secret racks'), { recursive: true });
  const files = {
    'secret racks/rack.topo':
      'Ca 1 "a/b"\n[1] "b"[1]\nCa 1 "b"\n[1] "a/b"[1]\ndo !/home/secret/up\n',
    'net.topo': 'include "secret racks/rack.topo"\n',
    'run.yaml': 'version: 1\ntopology: net.topo\nflows: [{}]\nexpect: [{ dropped: 7 }]\n',
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const report = join(top, 'report.html');
  const { status, stderr } = await ibkit(
    'run',
    spell(join(folder, 'run.yaml')),
    '--report',
    report,
  );
  expect([status, stderr]).toEqual([1, expect.stringContaining('secret racks/rack.topo')]);

  const [, json] = /id="content">(.*?)<\/script>/s.exec(readFileSync(report, 'utf8'));
  expect(json).not.toContain('secret');
  expect(JSON.parse(json).run).toMatchObject({
    title: 'run.yaml',
    problems: [expect.stringMatching(/^run\.yaml:4: /)],
    warnings: [expect.stringMatching(/^rack\.topo:5: .*"!up"/)],
  });
  expect(json).toContain('"a/b"');
});
