import { Fabric, fatTree, MadEndpoint, TopologyError } from '@ibkit/fabric';
import { expect, test } from 'vitest';
import { cabledPair, parse, subnet } from './helpers.ts';

test.for([
  ['lid', [0, 0xffff, 0xbfff], [1e9, 0xc000, -1, 1.5, '7', Number.NaN]],
  ['smLid', [0, 0xbfff], [0xffff, -1]],
  ['lmc', [0, 7], [8, -1]],
  ['smSl', [0, 15], [16]],
  ['mtuCode', [1, 5], [0, 6, 4096]],
  ['dataVls', [1, 8], [0, 3, 15]],
  ['gidPrefix', [0n, 2n ** 64n - 1n], [2n ** 64n, -1n, 5]],
])("a port's %s holds only what PortInfo can", ([name, good, bad]) => {
  const { a } = cabledPair();
  for (const value of good) {
    a[name] = value;
    expect(a[name]).toBe(value);
  }
  for (const value of bad) {
    expect(() => (a[name] = value)).toThrow(
      new RegExp(`${name} (is|must be) .*, not "?${value}"?$`),
    );
    expect(a[name]).toBe(good.at(-1));
  }
});

test.for([
  ['linkLatencyNs', () => new Fabric(fatTree(4, 2), { linkLatency: 5 })],
  ['forNs', ({ fabric }) => fabric.clock.run({ forNS: 5 })],
  ['background', ({ fabric }) => fabric.clock.timer(() => {}, { backgound: true })],
  ['qKey', ({ a }) => a.node.gmps.send(a, new Uint8Array(256), { lid: 2, qkey: 1 })],
  ['onRequest', ({ fabric }) => new MadEndpoint(fabric.clock, { transmit() {}, onrequest() {} })],
  [
    'timeoutNs',
    ({ fabric }) =>
      new MadEndpoint(fabric.clock, { transmit() {} }).send(
        new Uint8Array(256),
        { lid: 1 },
        { timeout: 5 },
      ),
  ],
])('a misspelt %s is refused', ([key, call]) => {
  expect(() => call(subnet())).toThrow(`the nearest is "${key}"`);
});

test.for([
  ['expected an object, not 1000', ({ fabric }) => fabric.clock.run(1000)],
  ['maxEvents must be 0 or more', ({ fabric }) => fabric.clock.run({ maxEvents: Number.NaN })],
  ['not to down', ({ a }) => a.setPhysicalState('down')],
  ['needs a receive method', ({ a }) => a.node.attach({ recieve() {} })],
  [
    'not in bad',
    ({ a, fabric }) => a.send(Object.assign(fabric.allocateFrame(30), { end: 'bad' })),
  ],
  [
    'holds 0 to 64 bytes, not 300',
    ({ a, fabric }) => a.send(Object.assign(fabric.allocateFrame(30), { length: 300 })),
  ],
])('what would do something else is refused: %s', ([message, call]) => {
  expect(() => call(subnet())).toThrow(message);
});

test('a description that several nodes share names none of them', () => {
  const text = 'Ca 1 "a" # "twin"\n[1] "b"[1]\nCa 1 "b" # "twin"\n[1] "a"[1]\n';
  const fabric = new Fabric(parse(text));
  expect(() => fabric.findNode('twin')).toThrow(
    new TopologyError('2 nodes are called "twin": give an id, such as "a"'),
  );
  expect(fabric.findNode('b')).toBe(fabric.nodes[1]);
});
