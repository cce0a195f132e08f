import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadScenario, loadTopology, runScenario } from '@ibkit/emulator';
import { describe, expect, test } from 'vitest';
import { compareWithTshark, hasTshark, readCapture, scratchPath } from '#oracle';
import { IBKIT, ibkit, jsonLines, pipeInto, saved } from './cli.ts';

const EXAMPLES = join(import.meta.dirname, '../../../docs/examples/scenarios');
const START = 'version: 1\ntopology: fat-tree:4x2\n';
const file = (rest) => saved('s.yaml', START + rest);
const run = (rest, changes) => runScenario({ ...loadScenario(file(rest)), ...changes });

test.for(readdirSync(EXAMPLES).filter((name) => name.endsWith('.yaml')))(
  '%s meets its expectations',
  (name) => {
    const { problems, expectations } = runScenario(loadScenario(join(EXAMPLES, name)));
    expect(problems).toEqual([]);
    expect(expectations.length).toBeGreaterThan(1);
  },
);

test.for([
  [true, 259],
  [false, 257],
])('with switchesEnforcePartitions %s, a foreign P_Key raises trap %i', ([enforce, trap]) => {
  const { problems } = run(`sm:
  switchesEnforcePartitions: ${enforce}
  partitions: [{ pKey: 1, full: [host-0] }, { pKey: 2, full: [host-7] }]
flows: [{ from: host-0, to: host-7, pKeyIndex: 1, size: 64 }]
expect: [{ error: transportRetriesExceeded }, { trap: ${trap} }, { trap: ${516 - trap}, count: 0 }]`);
  expect(problems).toEqual([]);
});

test('a flow and an expectation may name a node by its GUID', () => {
  const { guid } = loadTopology('fat-tree:4x2').nodes.find((node) => node.description === 'host-3');
  const name = `"0x${guid.toString(16)}"`;
  const { traffic, problems } = run(`flows: [{ from: host-0, to: ${name} }]
expect: [{ counter: portRcvData, node: ${name}, value: { min: 16384 } }]`);
  expect([problems, traffic.completed]).toEqual([[], 1]);
});

test("the report names a deadlock's cycle, and the default routes have none", () => {
  const ring = loadScenario(join(EXAMPLES, 'ring-deadlock.yaml'));
  const { deadlock, problems } = runScenario({ ...ring, expect: [] });
  expect(deadlock.cycle.map(({ from, to }) => from.id + to.id).sort()).toEqual([
    's0s1',
    's1s2',
    's2s3',
    's3s4',
    's4s0',
  ]);
  expect(problems).toContain('the fabric deadlocked on credits');
  expect(
    runScenario({ ...ring, sm: undefined, expect: [{ deadlock: false }, { completed: 5 }] })
      .problems,
  ).toEqual([]);
});

test.for(['write', 'read', 'send'])('all-to-all %s survives 1 loss in 100', async (op) => {
  const flags = '--topology fat-tree:8x2 --traffic all-to-all --size 65536 --loss 0.01 --json';
  const result = await ibkit('run', ...flags.split(' '), '--op', op);
  const [{ traffic, packetHops, portErrors }] = jsonLines(result);
  expect([result.status, traffic.completed, traffic.verifiedBytes]).toEqual([0, 992, 992 * 65536]);
  expect(traffic.retransmits).toBeGreaterThan(500);
  expect(portErrors.reduce((sum, { counters }) => sum + counters.portRcvErrors, 0)).toBe(
    traffic.dropped,
  );
  expect(traffic.dropped / packetHops).toBeCloseTo(0.01, 2.5);
});

describe('a fault on the third of four packets', () => {
  const scenario = (kind) => `flows: [{ from: host-0, to: host-7, size: 16K }]
faults: [{ kind: ${kind}, match: { opcode: rcWriteMiddle }, nth: 2 }]`;

  test.for([
    ['drop', { retransmits: 2, errors: [] }],
    [
      'corrupt',
      {
        retransmits: 2,
        errors: [
          {
            id: expect.any(String),
            description: 'leaf-0',
            port: 1,
            counters: { portRcvErrors: 1 },
          },
        ],
      },
    ],
    ['duplicate', { retransmits: 0, errors: [] }],
  ])('%s', async ([kind, expected]) => {
    const capture = scratchPath('out.pcap');
    const { traffic, portErrors } = run(scenario(kind), { capture });
    expect({ retransmits: traffic.retransmits, errors: portErrors }).toEqual(expected);
    expect(traffic.verifiedBytes).toBe(16384);
    if (!hasTshark() || kind === 'corrupt') return;
    const { frames, disagreements } = await compareWithTshark(capture);
    const count = (field, value) =>
      frames.filter((frame) => frame[`infiniband.${field}`] === value).length;
    expect(disagreements).toEqual([]);
    expect([count('bth.opcode', '7'), count('aeth.syndrome', '96')]).toEqual([
      3,
      kind === 'drop' ? 1 : 0,
    ]);
  });
});

describe.for(['mlx5', 'arbel'])('on %s', (adapter) => {
  test.for([
    ['write', 'badLocalKey', 'localProtection', 0x04],
    ['read', 'badRemoteKey', 'remoteAccess', 0x13],
    ['send', 'shortReceive', 'remoteInvalidRequest', 0x12],
    ['send', 'noReceive', 'rnrRetriesExceeded', 0x16],
  ])(
    'a %s with %s fails, and decode reads its log back',
    async ([op, mistake, status, syndrome]) => {
      const path = file(`flows: [{ pattern: pair, op: ${op}, count: 3, mistake: ${mistake} }]`);
      const { status: exit, stdout } = await ibkit('run', path, '--adapter', adapter);
      expect(exit).toBe(1);
      expect(stdout).toContain(`1 failed (${status}), 2 failed (flushed)`);
      const log = stdout.slice(stdout.indexOf('The kernel log'));
      for (const pasted of [stdout, log]) {
        expect(jsonLines(await pipeInto(pasted, 'decode', '--json'))).toMatchObject([
          { layout: `${adapter}.errorCqe`, fields: { syndrome } },
        ]);
      }
    },
  );
});

test('an error is excused only where it is expected', () => {
  const flows = `flows:
  - { name: a, from: host-0, to: host-1, mistake: badRemoteKey }
  - { name: b, from: host-2, to: host-3, mistake: badRemoteKey }
expect:
`;
  expect(run(`${flows}  - { error: remoteAccess, count: 2 }`).passed).toBe(true);
  expect(run(`${flows}  - { error: remoteAccess, flow: a }`).problems).toEqual([
    'the flow of host-2 [1] with host-3 [1] ended with remoteAccess',
  ]);
  expect(run(`${flows}  - { error: remoteAccess, host: host-3 }`).problems).toEqual([
    'the flow of host-0 [1] with host-1 [1] ended with remoteAccess',
  ]);
});

test.for([
  ['{ completed: 9 }', 'completed: expected 9, found 8'],
  ['{ duration: { max: 1us } }', 'durationNs: expected 1000 or less, found'],
  ['{ trap: 128, node: leaf-0 }', 'traps 128 from leaf-0: expected 1 or more, found 0'],
  [
    '{ counter: portXmitPkts, node: host-1, value: { min: 1, max: 2 } }',
    'portXmitPkts of host-1 [1]: expected 1 to 2',
  ],
  ['{ error: flushed }', 'flows that end with flushed: expected 1 or more, found 0'],
  ['{ deadlock: true }', 'credit deadlocks: expected 1, found 0'],
])('%s is not met, and the report has its line', ([expectation, message]) => {
  const { passed, problems } = run(`flows: [{}]\nexpect:\n  - ${expectation}\n`);
  expect([passed, problems]).toEqual([false, [expect.stringContaining(`s.yaml:5: ${message}`)]]);
});

test.for([
  [
    '{ kind: flap, node: leaf-1, port: 3, down: 1ms, up: 1ms, times: 3 }',
    '{ counter: linkDownedCounter, node: leaf-1, port: 3, value: 3 }',
  ],
  ['{ kind: pullCable, node: host-3, for: 1ms }', '{ trap: 64, count: 1 }'],
  [
    '{ kind: powerOff, node: host-3, at: 1ms }, { kind: powerOn, node: host-3, at: 2ms }',
    '{ trap: 65, count: 1 }, { trap: 64, count: 1 }',
  ],
  [
    '{ kind: degrade, node: host-3, width: 1 }',
    '{ flow: late, throughputGbps: { min: 7.5, max: 8 } }',
  ],
  [
    '{ kind: bitErrors, node: host-3, rate: 1e-5 }',
    '{ counter: symbolErrorCounter, node: host-3, value: { min: 1 } }',
  ],
  [
    '{ kind: withholdCredits, node: host-3, at: 9ms, for: 3ms }',
    '{ counter: portXmitWait, node: leaf-1, port: 2, value: { min: 400000 } }',
  ],
  [
    '{ kind: overrun, node: leaf-0, port: 1, at: 10ms, for: 100us }',
    '{ counter: portRcvErrors, node: leaf-0, port: 1, value: { min: 1 } }',
  ],
  [
    '{ kind: setCounter, node: host-3, counter: symbolErrorCounter, value: 7 }',
    '{ counter: symbolErrorCounter, node: host-3, value: 7 }',
  ],
  ['{ kind: rename, node: host-4, description: new }', '{ trap: 144, node: host-4 }'],
  [
    '{ kind: delay, delay: 2ms, match: { opcode: rcWriteLast }, nth: 16 }',
    '{ duration: { min: 2ms } }',
  ],
])('%s has its effect', ([faults, expectations]) => {
  const flows = 'flows: [{ name: late, from: host-0, to: host-3, count: 16, at: 10ms }]';
  expect(
    run(`${flows}\nfaults: [${faults}]\nexpect: [{ completed: 16 }, ${expectations}]`).problems,
  ).toEqual([]);
});

test('flows of a host that is off fail, from it and to it', () => {
  const { traffic } = run(`faults: [{ kind: powerOff, node: host-3 }]
flows: [{ from: host-3, to: host-1, at: 1ms }, { from: host-1, to: host-3, op: send, at: 1ms }]`);
  expect(traffic.failures.map(({ status }) => status)).toEqual([
    'noLid',
    'transportRetriesExceeded',
  ]);
});

test.for(['write', 'read', 'send'])('a %s to a host that is off arrives once it is back', (op) => {
  const ends = op === 'read' ? 'from: host-3, to: host-1' : 'from: host-1, to: host-3';
  const { traffic, problems } = run(`faults: [{ kind: powerOff, node: host-3, for: 2ms }]
flows: [{ ${ends}, op: ${op}, size: 1K, count: 3, at: 1ms }]`);
  expect([problems, traffic.verifiedBytes]).toEqual([[], 3072]);
});

test.for([
  ['host-0', '', 1],
  ['host-0', 'sm: { node: spine-1 }', 0],
  ['spine-1', 'sm: { node: spine-1 }', 1],
])('turning %s off, with "%s", gives %i warnings', ([node, sm, count]) => {
  const { warnings } = run(`${sm}\nfaults: [{ kind: powerOff, node: ${node}, at: 1ms }]`);
  expect(warnings).toEqual(
    Array(count).fill(expect.stringContaining(`"${node}", where the subnet manager runs`)),
  );
});

test('a sweep is told in words, with its problems and its credit loop', async () => {
  const path = saved(
    's.yaml',
    `version: 1
topology: ${JSON.stringify(join(EXAMPLES, 'ring.topo'))}
sm: { routing: shortestPaths }
faults: [{ kind: pullCable, node: s2, port: 2, for: 1ms }]`,
  );
  const { sweeps } = runScenario(loadScenario(path));
  // Without one cable the ring is a line, which has no loop.
  expect(sweeps[0]).toMatchObject({ problems: [], creditLoop: undefined });
  expect(
    sweeps
      .at(-1)
      .creditLoop.map(({ id }) => id)
      .sort(),
  ).toEqual(['s0', 's1', 's2', 's3', 's4']);
  const { stdout } = await ibkit('run', path);
  expect(stdout).toMatch(
    /Sweeps .*: after a trap; 1 link down, \d+ route blocks written, in \S+ µs\n/,
  );
  expect(stdout).toMatch(/after a trap; 1 link up, .*; the routes have a credit loop: "s\d"/);
});

test('flags override the file', async () => {
  const path = file('seed: 5\nflows: [{ pattern: pair, size: 1K, count: 2 }]');
  const [[plain], [sized], [incast]] = await Promise.all(
    [[], ['--size', 8, '--seed', 6], ['--traffic', 'incast']].map(async (flags) =>
      jsonLines(await ibkit('run', path, '--json', ...flags)),
    ),
  );
  expect([plain, sized, incast].map(({ seed, traffic }) => [seed, traffic.verifiedBytes])).toEqual([
    [5, 2048],
    [6, 16],
    [5, 7 * 65536],
  ]);
});

test.for(['--op read', '--size 8', '--count 2'])('%s needs flows to change', async (flag) => {
  const { status, stderr } = await ibkit('run', file(''), ...flag.split(' '));
  expect(status).toBe(2);
  expect(stderr).toContain(`s.yaml: there are no flows for ${flag.split(' ')[0]} to change`);
});

test('CRLF, a BOM, a paste from a page, JSON and anchors give the same scenario', () => {
  const text = `${START}flows:\n  - &a { size: 1K, at: 1.5 ms }\n  - { <<: *a, op: read }\nfaults:\n`;
  const json = {
    version: 1,
    flows: [
      { size: 1024, at: '1500us' },
      { size: '1KiB', at: '1500µs', op: 'read' },
    ],
  };
  for (const content of [
    text,
    `\ufeff${text.replaceAll('\n', '\r\n')}`,
    `\`\`\`yaml\r${text.replaceAll('\n', '\r').replaceAll(': ', ':\u00a0')}\`\`\`\r`,
    JSON.stringify(json, null, '\t'),
    JSON.stringify({ ...json, version: '1', description: null }),
  ]) {
    expect(loadScenario(saved('s.yaml', content)).flows).toEqual([
      { size: 1024, afterNs: 1.5e6 },
      { size: 1024, afterNs: 1.5e6, operation: 'read' },
    ]);
  }
});

test.for(
  [
    ['', /s.yaml: a scenario is a YAML mapping/],
    ['flows: []', /s.yaml:1: version: expected "version: 1"/],
    ['version: 2\nnewKey: 1', /s.yaml:1: version: /],
    ['version: 1\nflows:\n\t- {}', /s.yaml:3: Tabs are not allowed/],
    ['version: 1\nseed: 1\nseed: 2', /s.yaml:3: Map keys must be unique/],
    [
      'version: 1\nflows:\n  - op: write\n    sise: 4',
      /s.yaml:4: flows\[0\]: there is no key "sise"/,
    ],
    ['version: 1\nflows:\n  - {}\n  - from: nobody', /s.yaml:4: no node is called "nobody"/],
    [
      'version: 1\nflows:\n  - { from: host-0, pattern: incast }',
      /s.yaml:3: only a pair is from one host/,
    ],
    [
      'version: 1\nfaults:\n  - kind: explode',
      /s.yaml:3: faults\[0\].kind: expected one of loss, drop/,
    ],
    [
      'version: 1\nfaults:\n  - kind: powerOff\n    at: 20',
      /s.yaml:4: faults\[0\].at: expected a time with its unit/,
    ],
    ['version: 1\nfaults:\n  - { kind: pullCable, node: leaf-0 }', /s.yaml:3: pullCable: .*port/],
    [
      'version: 1\nexpect:\n  - { error: timeout }',
      /s.yaml:3: expect\[0\].error: expected one of .*transportRetriesExceeded/,
    ],
    ['version: 1\nexpect:\n  - { trap: 182, count: 0 }', /s.yaml:3: .*trap: there is no such trap/],
    [
      'version: 1\nfaults:\n  - { kind: setSystemImageGuid, node: host-0, guid: 0x1 }',
      /s.yaml:3: .*guid: expected a GUID in quotes/,
    ],
    [
      'version: 1\nexpect:\n  - { trap: 128, node: leaf-99 }',
      /s.yaml:3: no node is called "leaf-99"/,
    ],
    ['version: 1\nsm:\n  lmc: 1\n  node: nobody', /s.yaml:4: no node is called "nobody"/],
    ['version: 1\nflows: [{ from: host-1, to: host-1 }]', /s.yaml:2: .*"host-1" to itself/],
    ['version: 1\n---\nexpect: [{ failed: 1 }]', /s.yaml:2: a file holds one scenario/],
    ['version: 1\nflows: [{ pKeyIndex: 64 }]', /s.yaml:2: flows\[0\].pKeyIndex: .*63/],
    ['version: 1\nsm: { partitions: [{ pKey: 0x8001 }] }', /s.yaml:2: .*pKey: .*high bit/],
    ['version: 1\nexpect: [{ failed: { min: 2, max: 1 } }]', /s.yaml:2: .*min is above max/],
    ['Switch 8 "s"', /a topology goes after --topology/],
    ['version: 1\nexpect:\n  - {}', /s.yaml:3: this expects nothing/],
    ['version: 1\ntopology: none.topo', /none.topo: no such file/],
    [Buffer.from('version: 1', 'utf16le'), /NUL bytes/],
    ['\nOur test\n\n# of cables\nversion: 1', /:2: expected "key: value"; put # before a title/],
    ['Our test\nversion: 1', /:1: expected "key: value"; put # before a title/],
    [`version: 1\ndescription: ${'x'.repeat(2 ** 20)}`, /1 MiB at most/],
  ].map(([text, message]) => ({ text, message })),
)('a bad file is refused: $message', ({ text, message }) => {
  expect(() => runScenario(loadScenario(saved('s.yaml', text)))).toThrow(
    expect.objectContaining({ name: 'InputError', message: expect.stringMatching(message) }),
  );
});

test.for([
  [{ flows: [{ afterNs: Infinity }] }, /afterNs must be/],
  [{ flows: [{ pKeyIndex: 64 }] }, /pKeyIndex must be a whole number from 0 to 63/],
  [{ loss: 2 }, /loss must be/],
  [{ sm: 'none' }, /no subnet manager/],
  [{ sm: 'opensm' }, /sm must be/],
])('a bad scenario in code is refused: %j', ([scenario, message]) => {
  expect(() => runScenario({ topology: 'fat-tree:4x2', ...scenario })).toThrow(
    expect.objectContaining({ name: 'InputError', message: expect.stringMatching(message) }),
  );
});

describe('--seeds', () => {
  const scenario = 'loss: 0.02\nflows: [{ pattern: pair, size: 8K }]\nexpect: [{ retransmits: 0 }]';
  const failing = (path, seeds) =>
    seeds.filter((seed) => !runScenario({ ...loadScenario(path), seed }).passed);

  test('lists the seeds that fail, each with a command that fails the same way', async () => {
    const path = file(scenario);
    const result = await ibkit('run', path, '--seeds', '3..22', '--op', 'send', '--json');
    const [{ runs, failures }] = jsonLines(result);
    const seeds = Array.from({ length: 20 }, (_, i) => 3 + i);
    expect([result.status, runs]).toEqual([1, 20]);
    expect(failures.map(({ seed }) => seed)).toEqual(
      failing(file(scenario.replace('size', 'op: send, size')), seeds),
    );
    const [{ replay, problems }] = failures;
    expect(jsonLines(await ibkit(...replay.split(' ').slice(1), '--json'))[0].problems).toEqual(
      problems,
    );
  });

  test('shards take each seed once', async () => {
    const path = file('flows: [{ pattern: pair, mistake: badLocalKey }]');
    const shards = await Promise.all(
      [1, 2, 3].map((i) => ibkit('run', path, '--seeds', '5..8', '--shard', `${i}/3`, '--jobs', 1)),
    );
    expect(shards.map(({ stdout }) => stdout.match(/(?<=^Seed )\d+/gm))).toEqual([
      ['5', '8'],
      ['6'],
      ['7'],
    ]);
    expect(await ibkit('run', path, '--seeds', '1..1', '--shard', '2/2')).toMatchObject({
      status: 0,
      stdout: '0 of 0 seeds passed\n',
    });
  });

  test.for([
    ['--seeds 9..1', /first and the last/],
    ['--seeds 1..2 --shard 0/2', /from 1 to N/],
    ['--shard 1/2', /need --seeds/],
    ['--seeds 1..2 --capture x.pcap', /cannot be used with/],
    ['--seeds 1..9 --topology none.topo', /none.topo: no such file/],
    ['--capture -', /or \/dev\/stdout for a pipe/],
    ['--size 64KB', /such as 4096, 64K or 1MiB/],
    ['--loss 2', /from 0 to 1/],
  ])('%s is refused in one line', async ([flags, message]) => {
    const { status, stdout, stderr } = await ibkit('run', ...flags.split(' '));
    expect([status, stdout, stderr.split('\n').length]).toEqual([2, '', 2]);
    expect(stderr).toMatch(message);
  });
});

test('Ctrl-C leaves a whole capture under its name', async () => {
  const capture = scratchPath('out.pcap');
  const child = spawn(process.execPath, [
    IBKIT,
    'run',
    '--size',
    '64',
    '--count',
    '100000000',
    '--capture',
    capture,
  ]);
  const exited = once(child, 'exit');
  const folder = dirname(capture);
  await expect
    .poll(() => readdirSync(folder).some((name) => statSync(join(folder, name)).size > 0), {
      timeout: 60_000,
    })
    .toBe(true);
  child.kill('SIGINT');
  expect(await exited).toEqual([null, 'SIGINT']);
  expect(readdirSync(folder)).toEqual(['out.pcap']);
  expect(readCapture(capture).length).toBeGreaterThan(1000);
});

test('capturing changes nothing, and a seed fixes every byte, under faults too', () => {
  const scenario =
    'loss: 0.02\nflows: [{ count: 4 }]\nfaults: [{ kind: powerOff, node: spine-0, at: 20us }]';
  const [a, b] = [scratchPath('a.pcap'), scratchPath('b.pcap')];
  const plain = run(scenario);
  expect([run(scenario, { capture: a }), run(scenario, { capture: b })]).toEqual([plain, plain]);
  expect(readFileSync(a).equals(readFileSync(b))).toBe(true);
});
