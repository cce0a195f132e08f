import { request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { serveInspector } from '../dist/index.js';

const CABLE = JSON.stringify({ node: 'leaf', port: 3, plugged: false });

async function served() {
  const changes = [];
  const live = {
    look: async () => ({ nodes: [], links: [], durationNs: 1 }),
    setCable: async (...change) => void changes.push(change),
  };
  const server = await serveInspector({ live });
  onTestFinished(() => server.close());
  const url = new URL(server.url);
  const status = (path, headers = {}, body = undefined) =>
    new Promise((resolve, reject) => {
      const method = body === undefined ? 'GET' : 'POST';
      request(url, { path, method, headers }, (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end(body);
    });
  return { url, changes, status };
}

test('its own page, also through a tunnel, can pull a cable', async () => {
  const { url, changes, status } = await served();
  expect(url.hostname).toBe('127.0.0.1');
  const tunnel = { host: 'localhost:9000', origin: 'http://localhost:9000' };
  for (const headers of [{ origin: url.origin }, tunnel]) {
    expect(await status(`${url.pathname}cable`, headers, CABLE)).toBe(200);
  }
  expect(changes).toEqual([
    ['leaf', 3, false],
    ['leaf', 3, false],
  ]);
});

test('nothing else can, or can read the fabric', async () => {
  const { url, changes, status } = await served();
  const [root, own] = [url.pathname, { origin: url.origin }];
  const rebound = { host: `other.invalid:${url.port}`, origin: `http://other.invalid:${url.port}` };
  const refused = [
    ['/cable', own, CABLE],
    [`/${'x'.repeat(root.length - 2)}/cable`, own, CABLE],
    [`${root}cable`, {}, CABLE],
    [`${root}cable`, { origin: 'null' }, CABLE],
    [`${root}cable`, { origin: 'http://127.0.0.1:1' }, CABLE],
    [`${root}cable`, rebound, CABLE],
    [`${root}state`, { host: rebound.host }],
    [`${root}state`, { origin: rebound.origin }],
    ['/'],
  ];
  for (const asked of refused) expect(await status(...asked), JSON.stringify(asked)).toBe(403);
  for (const body of [
    '{',
    'null',
    '{"node":"leaf","port":"3","plugged":false}',
    CABLE.padEnd(5000),
  ]) {
    expect(await status(`${root}cable`, own, body)).toBe(400);
  }
  for (const route of ['cable', 'file', '../package.json'])
    expect(await status(root + route)).toBe(404);
  expect(changes).toEqual([]);
  expect((await served()).url.pathname).not.toBe(root);
});
