// A run must never report a wrong figure, nor pass without having tested anything.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { bringUp, loadScenario, runScenario, serve } from '@ibkit/emulator';
import { describe, expect, test } from 'vitest';
import { hasTshark, scratchPath, tshark } from '#oracle';
import { IBKIT, ibkit, jsonLines, saved } from './cli.ts';

const file = (rest) => saved('s.yaml', `version: 1\ntopology: fat-tree:4x2\n${rest}`);
const run = (rest, changes?) => runScenario({ ...loadScenario(file(rest)), ...changes });

describe("a link's load", () => {
  test('counts each byte at the rate that the link had then', () => {
    const { traffic } = run(`flows:
  - { from: host-1, to: host-7, count: 16, size: 64K }
  - { from: host-1, to: host-7, count: 16, size: 64K, at: 2ms }
faults: [{ kind: degrade, node: host-7, width: 1, at: 1ms }]`);
    const [{ to, rate, utilization }] = traffic.busiestLinks;
    // Each MiB is 256 packets with 26 bytes of headers and CRCs, and 16 RETHs; at 32, then 8 Gb/s.
    const bits = 8 * (2 ** 20 + 256 * 26 + 16 * 16);
    expect([to.description, rate]).toEqual(['host-7', '1xQDR']);
    expect(utilization).toBeCloseTo((bits / 32 + bits / 8) / traffic.durationNs, 2);
  });

  test("is the same on a report's map as in the result", async () => {
    const page = scratchPath('run.html');
    const path = file(`flows: [{ from: host-1, to: host-7, count: 40, timeout: 6, at: 100us }]
faults:
  - { kind: degrade, node: host-7, width: 1, at: 500us }
  - { kind: pullCable, node: host-3, at: 50ms }`);
    const [{ traffic }] = jsonLines(await ibkit('run', path, '--json', '--report', page));
    const { fabric } = JSON.parse(
      /id="content">(.*?)<\/script>/s.exec(readFileSync(page, 'utf8'))[1],
    ).run;
    const ends = fabric.links.flatMap(({ ends }) => ends).sort((a, b) => b.busyNs - a.busyNs);
    const [busiest] = traffic.busiestLinks;
    expect(ends[0].bytes).toBe(busiest.bytes);
    expect(ends[0].busyNs / fabric.durationNs).toBeCloseTo(busiest.utilization, 6);
    expect(busiest.utilization).toBeLessThan(0.99);
  });

  test.for([
    ['after', '', '1ms'],
    ['before', ', at: 2ms', '1us'],
  ])('leaves out a sweep %s the traffic', ([, start, at]) => {
    const flows = `flows: [{ from: host-6, to: host-7, size: 4K${start} }]`;
    const swept = run(`${flows}\nfaults: [{ kind: pullCable, node: host-3, at: ${at} }]`);
    const loads = ({ traffic }) =>
      traffic.busiestLinks.map((link) => ({ ...link, utilization: link.utilization.toFixed(6) }));
    expect(swept.sweeps).not.toEqual([]);
    expect(loads(swept)).toEqual(loads(run(flows)));
  });
});

describe('a fault', () => {
  const FLOW = 'flows: [{ from: host-1, to: host-7, size: 16K }]';

  test('that matches no packet fails the run, and is named by its line', async () => {
    const path = file(`${FLOW}
faults:
  - { kind: drop, node: host-1, count: 2 }
  - { kind: drop, node: host-1, match: { opcode: rcSendOnly } }
  - { kind: plugCable, node: host-2 }
  - { kind: corrupt, node: host-2, chance: 0.5 }
  - { kind: bitErrors, rate: 1e-15 }`);
    const result = await ibkit('run', path, '--json');
    const [{ faults, problems }] = jsonLines(result);
    expect([result.status, faults.map(({ hits }) => hits)]).toEqual([1, [2, 0, 0, 0, 0]]);
    expect(problems).toEqual([
      `${path}:6: the fault drop at host-1 matched no packet`,
      `${path}:7: the fault plugCable at host-2 found nothing to mend`,
    ]);
    expect((await ibkit('run', path)).stdout).toContain('drop at host-1, hit 2 packets\n');
  });

  test('fails many seeds only if it hits with none of them', async () => {
    const seeds = async (dlid) => {
      const fault = `{ kind: drop, node: host-1, match: { dlid: ${dlid} } }`;
      const path = file(`flows: [{ size: 1K, timeout: 8 }]\nfaults: [${fault}]`);
      const single = [1, 2, 3, 4, 5, 6].map((seed) => runScenario({ ...loadScenario(path), seed }));
      expect(single.some(({ passed }) => !passed)).toBe(true);
      return ibkit('run', path, '--seeds', '1..20', '--jobs', 1);
    };
    expect(await seeds(14)).toMatchObject({ status: 0, stdout: '20 of 20 seeds passed\n' });
    expect(await seeds(99)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('matched no packet, with any seed'),
    });
  });

  test('that is left to chance gets a warning if it hits with no seed', async () => {
    const path = file(`${FLOW}\nfaults: [{ kind: drop, node: host-2, chance: 0.9 }]`);
    expect(await ibkit('run', path, '--seeds', '1..3', '--jobs', 1)).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('drop at host-2 matched no packet, with any seed'),
    });
  });

  test('that drops packets counts in dropped', () => {
    const { problems } =
      run(`flows: [{ from: host-1, to: host-7, size: 4K, count: 100, timeout: 8 }]
faults: [{ kind: drop, node: host-7, nth: 1, count: 3 }]
expect: [{ dropped: 0 }]`);
    expect(problems).toEqual([expect.stringContaining('dropped: expected 0, found 3')]);
  });
});

test.skipIf(!hasTshark())('resent counts every packet that the capture has twice', async () => {
  const capture = scratchPath('read.pcap');
  const { traffic } = run(
    `flows: [{ from: host-1, to: host-7, op: read, size: 32K }]
faults: [{ kind: drop, node: host-1, match: { opcode: rcReadResponseMiddle }, nth: 2 }]`,
    { capture },
  );
  const fields = ['infiniband.lrh.slid', 'infiniband.bth.opcode'];
  const packets = (await tshark(capture, fields)).filter((packet) => packet[fields[1]] < 32);
  // With no fault there is one request, and eight responses.
  expect([traffic.completed, traffic.retransmits]).toEqual([1, packets.length - 9]);
  expect(traffic.retransmits).toBeGreaterThan(2);
});

describe('a request that can never end', () => {
  test.for([
    [
      '{ kind: withholdCredits, node: leaf-0, port: 2 }',
      'creditsWithheld',
      'packets wait at host-1 [1] on VL 0, because leaf-0 [2] withholds credits',
    ],
    [
      '{ kind: withholdCredits, node: leaf-3, port: 2 }',
      'creditsWithheld',
      'packets wait at host-7 [1] on VL 0, because leaf-3 [2] withholds credits',
    ],
    [
      '{ kind: stopFlowControl, node: leaf-0, port: 2 }',
      'noFlowControl',
      'packets wait at host-1 [1] on VL 0, because leaf-0 [2] sends no flow control packets',
    ],
    [
      '{ kind: drop, node: host-7, count: all }',
      'packetLost',
      'a packet was lost, and with timeout 0 none is sent again',
    ],
  ])('under %s is named with its cause', ([fault, cause, words]) => {
    const { problems, traffic } = run(`flows:
  - { from: host-2, to: host-3 }
  - { from: host-1, to: host-7, size: 256K, timeout: 0, at: 10us }
faults: [${fault}]`);
    expect(traffic.stalls).toMatchObject([{ group: 1, requests: 1, cause }]);
    expect(problems).toEqual([
      '1 of the requests never ended',
      `the flow of host-1 [1] with host-7 [1] is stuck: ${words}`,
    ]);
  });
});

describe('a dead host', () => {
  test.for(['powerOff', 'pullCable'])('after %s fails its flows, and is not replaced', (kind) => {
    const subnet = bringUp({ topology: 'fat-tree:4x2' });
    subnet.applyFault({ kind, node: 'host-7' });
    subnet.run();
    const all = subnet.runTraffic({ pattern: 'all-to-all', size: 64, timeout: 8 });
    expect(all).toMatchObject({ flows: 56, posted: 56, completed: 42, failed: 14 });
    const pair = subnet.runTraffic({ pattern: 'pair', timeout: 8 });
    expect(pair).toMatchObject({
      completed: 0,
      failures: [{ responder: { description: 'host-7' } }],
    });
  });

  test('that ran the subnet manager is warned of', () => {
    const subnet = bringUp({ topology: 'fat-tree:4x2' });
    subnet.applyFault({ kind: 'pullCable', node: 'host-0' });
    expect(subnet.runTraffic({ from: 'host-2', to: 'host-5' })).toMatchObject({
      completed: 1,
      warnings: [
        expect.stringContaining('no subnet administrator answers, since "host-0" is down'),
      ],
    });
  });
});

describe.skipIf(!hasTshark())("a flow's partition", () => {
  // The first entry that host-1 and host-7 share has another index in each table.
  const SM = `sm:
  partitions:
    - { pKey: 0x7fff, full: [host-0], limited: all }
    - { pKey: 1, full: [host-1, host-2] }
    - { pKey: 2, full: [host-1], limited: [host-7] }
    - { pKey: 3, full: [host-1, host-7] }`;

  test.for([
    ['', [0x8002, 0x0002]],
    [', pKey: 3', [0x8003, 0x8003]],
    [', pKey: 0x8002', [0x8002, 0x0002]],
  ])('is one that both ends share: "%s"', async ([more, pKeys]) => {
    const capture = scratchPath('keys.pcap');
    const flow = `flows: [{ from: host-1, to: host-7, size: 64${more} }]`;
    expect(run(`${SM}\n${flow}`, { capture })).toMatchObject({ passed: true, warnings: [] });
    const packets = await tshark(capture, ['infiniband.bth.p_key']);
    expect(packets.slice(-2).map((packet) => Number(packet['infiniband.bth.p_key']))).toEqual(
      pKeys,
    );
  });

  test('that two limited members cannot talk in is warned of', () => {
    expect(run(`${SM}\nflows: [{ from: host-3, to: host-4, timeout: 6 }]`)).toMatchObject({
      passed: false,
      warnings: [expect.stringContaining('had no path from host-3 [1] to host-4 [1]')],
    });
  });

  test('that an end lacks fails it', () => {
    expect(run(`${SM}\nflows: [{ from: host-1, to: host-7, pKey: 1 }]`).problems).toEqual([
      'the flow of host-1 [1] with host-7 [1] ended with noPKey',
    ]);
  });
});

test('a name that several nodes share is refused wherever a node is named', () => {
  const hosts = [1, 2, 3].map((n) => `Ca 1 "h${n}" # "twin"\n[1] "s"[${n}]\n`);
  const topology = saved(
    'twins.topo',
    `Switch 3 "s"\n[1] "h1"[1]\n[2] "h2"[1]\n[3] "h3"[1]\n${hosts.join('')}`,
  );
  for (const more of [
    { flows: [{ from: 'twin', to: 'h3' }] },
    { flows: [{ pattern: 'incast', to: 'twin' }] },
    { sm: { node: 'twin' } },
    { expect: [{ trap: 128, node: 'twin' }] },
    { expect: [{ error: 'flushed', host: 'twin' }] },
    { expect: [{ counter: 'portRcvErrors', node: 'twin', value: 0 }] },
  ])
    expect(() => runScenario({ topology, ...more })).toThrow(
      '3 nodes are called "twin": give an id',
    );
  expect(() => bringUp({ topology }).host('twin')).toThrow('3 nodes are called "twin"');
});

test.for([
  ['topology', () => bringUp({ topolgy: 'fat-tree:4x2' })],
  ['topology', () => serve({ topolgy: 'fat-tree:4x2' })],
  ['operation', () => bringUp({ topology: 'fat-tree:4x2' }).runTraffic({ op: 'read' })],
  ['discardCapture', () => bringUp({ topology: 'fat-tree:4x2' }).close({ discard: true })],
  ['expect', () => runScenario({ expects: [] })],
  ['completed', () => runScenario({ expect: [{ complete: 1 }] })],
  ['error', () => runScenario({ expect: [{ eror: 'flushed' }] })],
  ['count', () => runScenario({ expect: [{ trap: 128, counts: 0 }] })],
  ['min', () => runScenario({ expect: [{ completed: { mini: 1 } }] })],
])('a misspelt %s is refused', async ([key, call]) => {
  await expect(async () => call()).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(`the nearest is "${key}"`),
  });
});

test('bringUp takes a scenario that has only a subnet, and refuses one that it would not run', () => {
  expect(bringUp(loadScenario(file('seed: 3'))).hosts).toHaveLength(8);
  expect(() => bringUp(loadScenario(file('flows: [{}]')))).toThrow('there is no key "flows"');
  expect(() => bringUp('fat-tree:4x2')).toThrow('expected an object, not "fat-tree:4x2"');
});

test.for([
  ['{ counter: portRcvErrors, node: s, port: 3, value: 0 }', 'port 3 of "s" has no cable'],
  ['{ error: noLid, host: s, count: 0 }', '"s" is no host'],
])('%s, which could not fail, is refused', ([expectation, message]) => {
  const text = 'Switch 3 "s"\n[1] "a"[1]\n[2] "b"[1]\nCa 1 "a"\n[1] "s"[1]\nCa 1 "b"\n[1] "s"[2]\n';
  expect(() => run(`expect: [${expectation}]`, { topology: saved('star.topo', text) })).toThrow(
    message,
  );
});

test.for([
  ['run', '--capture', '--seeds=1..50'],
  ['run', '--report', '--json'],
  ['exec', '--capture', '--', 'true'],
])('%s %s does not take %s for a forgotten file name', async (args) => {
  expect(await ibkit(...args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Expected a file's name"),
  });
});

test('two subnets cannot capture to one file at once, and run takes no time', () => {
  const options = { topology: 'fat-tree:4x2', capture: scratchPath('one.pcap') };
  const first = bringUp(options);
  expect(() => bringUp(options)).toThrow('another subnet still captures to it');
  expect(() => first.run(5)).toThrow('run takes no arguments');
  first.close();
  bringUp(options).close();
});

test.skipIf(process.platform !== 'linux')('a run under nohup outlives a hang-up', async () => {
  const capture = scratchPath('long.pcap');
  const run = `nohup "$0" "$1" run --count 20 --capture "$2" </dev/null &`;
  const hangUp =
    'until [ -s "$2.$!.partial" ] || [ -e "$2" ]; do sleep 0.01; done; kill -HUP $!; wait $!';
  const { stdout } = await promisify(execFile)('bash', [
    '-c',
    `${run} ${hangUp}`,
    process.execPath,
    IBKIT,
    capture,
  ]);
  expect(stdout).toContain('640 of 640 completed');
});
