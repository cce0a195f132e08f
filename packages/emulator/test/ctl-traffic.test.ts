import { join } from 'node:path';
import { loadScenario } from '@ibkit/emulator';
import { describe, expect, test } from 'vitest';
import { eventually, hasManagementTools, hasTshark, scratchPath, tshark } from '#oracle';
import { ibkit, jsonLines, saved } from './cli.ts';
import { liveSubnet, underOpensm } from './live.ts';

const RING = join(import.meta.dirname, '../../../docs/examples/scenarios/ring.topo');
const file = (rest) => saved('s.yaml', `version: 1\n${rest}`);
const ctl = ({ socket }, ...words) => ibkit('ctl', '--socket', socket, ...words);

/** The LRH and BTH of each packet of RC traffic from now on. */
function watchTraffic({ fabric }) {
  const packets = [];
  fabric.tap((packet) => {
    if (packet[8] < 0x20)
      packets.push({
        sl: packet[1] >> 4,
        pKey: (packet[10] << 8) | packet[11],
        size: packet.length,
      });
  });
  return packets;
}

describe.skipIf(!hasManagementTools())('traffic under OpenSM', () => {
  const aroundTheRing = [0, 1, 2, 3, 4].map((i) => ({
    from: `h${i}`,
    to: `h${(i + 2) % 5}`,
    size: 2 ** 20,
  }));

  test.for(['dfsssp', 'lash'])(
    "takes %s's service levels, so a ring does not deadlock",
    async (engine) => {
      const live = await underOpensm(`-Q -R ${engine}`, '', { topology: RING });
      expect(live.sm.log()).toContain(`${engine} tables configured`);
      const packets = watchTraffic(live);
      const result = await live.traffic(aroundTheRing);
      expect(result).toMatchObject({
        passed: true,
        completed: 5,
        verifiedBytes: 5 * 2 ** 20,
        dropped: 0,
      });
      expect(result.warnings).toBeUndefined();
      expect(new Set(packets.map(({ sl }) => sl)).size).toBeGreaterThan(1);
      expect(await live.traffic({ pattern: 'all-to-all', size: 2 ** 18 })).toMatchObject({
        completed: 20,
        dropped: 0,
      });
    },
  );

  test("takes torus-2QoS's service levels, so the rings of a torus do not deadlock", async () => {
    const cells = Array.from({ length: 25 }, (_, i) => [i % 5, Math.floor(i / 5)]);
    const at = (x, y) => `${(x + 5) % 5}${(y + 5) % 5}`;
    const nodes = cells.map(
      ([x, y]) => `switchguid=0x2${at(x, y)}
Switch 5 "s${at(x, y)}"
[1] "h${at(x, y)}"[1]
[2] "s${at(x + 1, y)}"[3]
[3] "s${at(x - 1, y)}"[2]
[4] "s${at(x, y + 1)}"[5]
[5] "s${at(x, y - 1)}"[4]

Hca 1 "h${at(x, y)}"
[1] "s${at(x, y)}"[1]
`,
    );
    const seed = saved('torus', 'torus 5 5 1\nxp_link 0x200 0x210\nyp_link 0x200 0x201\n');
    const topology = saved('torus.topo', nodes.join('\n'));
    const live = await underOpensm('-Q -R torus-2QoS', `torus_config ${seed}`, { topology });
    expect(live.sm.log()).toContain('torus-2QoS tables configured');
    const flows = [0, 1, 2, 3, 4].map((x) => ({
      from: `h${at(x, 0)}`,
      to: `h${at(x + 2, 0)}`,
      size: 2 ** 20,
    }));
    expect(await live.traffic(flows)).toMatchObject({ passed: true, completed: 5, dropped: 0 });
    expect((await live.traffic(flows.map((flow) => ({ ...flow, sl: 0 })))).deadlock).toBeDefined();
  });

  test("takes a policy's service level, MTU and partition, unless the flow has its own", async () => {
    const partitions = saved(
      'partitions',
      'Default=0x7fff: ALL, SELF=full;\nStorage=0x5: ALL=full;\n',
    );
    const policy = saved(
      'policy',
      'qos-levels\nqos-level\nname: DEFAULT\nsl: 3\nmtu-limit: 3\nend-qos-level\nend-qos-levels\n',
    );
    const live = await underOpensm(`-Q -Y ${policy} -P ${partitions}`);
    const packets = watchTraffic(live);
    const flow = { from: 'host-2', to: 'host-7', size: 8192 };
    const seen = async (changes) => {
      expect(await live.traffic({ ...flow, ...changes })).toMatchObject({ completed: 1 });
      return packets.splice(0)[1];
    };
    // A middle packet has 26 bytes of headers and CRCs.
    expect(await seen({})).toEqual({ sl: 3, pKey: 0x8005, size: 1024 + 26 });
    expect(await seen({ sl: 1, mtu: 2048, pKey: 5 })).toEqual({
      sl: 1,
      pKey: 0x8005,
      size: 2048 + 26,
    });
  });

  test('warns, and goes on, once OpenSM has left', async () => {
    const live = await liveSubnet({ sm: 'none' });
    await live.opensm('-o').ended;
    expect(await ctl(live, 'traffic', 'all-to-all', 'size=64')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('56 of 56 completed'),
      stderr: expect.stringMatching(/^ibkit: .*no subnet administrator answers.*\n$/),
    });
  });

  test('leaves out hosts that have no cable to the subnet, and says so', async () => {
    const pair = (a, b) => `Ca 1 "${a}"\n[1] "${b}"[1]\nCa 1 "${b}"\n[1] "${a}"[1]\n`;
    const topology = saved('islands.topo', pair('a', 'b') + pair('c', 'd'));
    const live = await underOpensm('', '', { topology });
    expect(await live.traffic({ pattern: 'all-to-all', size: 64 })).toMatchObject({
      completed: 2,
      warnings: ['2 of the hosts, "c" first, have no cable to the subnet, and carry no traffic'],
    });
  });

  test('fails the flows of a host that was lost before OpenSM started', async () => {
    const live = await liveSubnet({ sm: 'none', faults: [{ kind: 'pullCable', node: 'host-7' }] });
    await live.opensm().logs('SUBNET UP');
    const { status, stdout } = await ctl(live, 'traffic', 'all-to-all', 'size=64');
    expect([status, stdout]).toEqual([
      1,
      expect.stringContaining('42 of 56 completed, 14 failed (noLid)'),
    ]);
  });
});

describe.skipIf(!hasManagementTools())('ctl traffic scenario=FILE', () => {
  const FLOW = 'flows: [{ name: bulk, from: host-1, to: host-7, size: 16K, timeout: 8 }]';

  test("applies the file's faults, and checks its expectations", async () => {
    const live = await liveSubnet();
    const path = file(`${FLOW}
faults:
  - { kind: drop, node: host-1, nth: 2 }
  - { kind: pullCable, node: host-3, at: 30ms }
expect: [{ flow: bulk, completed: 1 }, { retransmits: { min: 1 } }, { trap: 128 }]`);
    const result = await ctl(live, '--json', 'traffic', `scenario=${path}`);
    expect([result.status, result.stderr]).toEqual([0, '']);
    expect(jsonLines(result)).toMatchObject([
      { faults: [{ hits: 1 }, { hits: 1 }], expectations: Array(3).fill({ met: true }) },
    ]);
  });

  test.for([
    ['expect: [{ completed: 2 }]', 1, ':3: completed: expected 2, found 1'],
    ['faults: [{ kind: drop, node: host-2 }]', 1, ':3: the fault drop at host-2 matched no packet'],
    ['loss: 1', 1, 'ended with transportRetriesExceeded'],
    ['loss: 1\nexpect: [{ error: transportRetriesExceeded }]', 0, 'Expected    1 of 1 met'],
    ['faults: [{ kind: drop, node: nobody }]', 2, ':3: drop: no node has the id'],
    ['topology: fat-tree:8x2\nadapter: arbel', 0, 'keeps its own topology and adapter'],
    [
      'faults: [{ kind: withholdCredits, node: leaf-0, port: 2 }]',
      1,
      'is stuck: packets wait at host-1 [1] on VL 0, because leaf-0 [2] withholds credits',
    ],
  ])('with "%s" has status %i', async ([more, status, words]) => {
    const flow = more.includes('withhold')
      ? FLOW.replace('timeout: 8', 'timeout: 0, at: 1us')
      : FLOW;
    const result = await ctl(await liveSubnet(), 'traffic', `scenario=${file(`${flow}\n${more}`)}`);
    expect([result.status, result.stdout + result.stderr]).toEqual([
      status,
      expect.stringContaining(words),
    ]);
  });

  test("ends the file's loss with its run, and lists its faults, which stand", async () => {
    const live = await liveSubnet();
    const path = file(
      `${FLOW}\nloss: 1\nfaults: [{ kind: rename, node: host-2, description: db }]`,
    );
    expect((await ctl(live, 'traffic', `scenario=${path}`)).status).toBe(1);
    expect(await live.traffic({ from: 'host-1', to: 'db' })).toMatchObject({
      completed: 1,
      retransmits: 0,
    });
    expect((await live.control({ command: 'status' })).faults).toMatchObject([{ kind: 'rename' }]);
  });

  test('does not apply again the faults that the fabric was served with', async () => {
    const path = file(
      `${FLOW}\nfaults: [{ kind: drop, node: host-1, match: { opcode: rcWriteLast } }]`,
    );
    const live = await liveSubnet({ faults: loadScenario(path).faults });
    const result = await ctl(live, '--json', 'traffic', `scenario=${path}`);
    expect(jsonLines(result)).toMatchObject([{ passed: true, dropped: 1, faults: [{ hits: 1 }] }]);
    expect(result.stderr).toContain('were not applied again');
  });
});

describe.skipIf(!hasManagementTools())('a live subnet', () => {
  test("lists each fault's hits, and warns of one that had none, or that stops its manager", async () => {
    const script =
      'ibkit ctl fault drop host-2; ibkit ctl status; ibkit ctl fault powerOff host-0; ibkit ctl traffic size=1 size=2';
    const { stdout, stderr } = await ibkit(
      'exec',
      '--topology',
      'fat-tree:4x2',
      '--',
      'sh',
      '-c',
      script,
    );
    expect(stdout).toMatch(/^Faults .*: drop at host-2, hit 0 packets$/m);
    expect(stderr.trimEnd().split('\n')).toEqual([
      expect.stringContaining('a fault turns off "host-0", where the subnet manager runs'),
      'ibkit: size is given twice',
      expect.stringContaining('the fault drop at host-2 matched no packet'),
    ]);
  });

  test('warns of failed traffic that nobody awaited', async () => {
    const warnings = [];
    const { control, traffic } = await liveSubnet({ onWarning: (text) => warnings.push(text) });
    await control({
      command: 'startTraffic',
      traffic: { pattern: 'pair', mistake: 'badRemoteKey' },
    });
    await eventually(async () =>
      expect((await control({ command: 'status' })).traffic).toBe('ended'),
    );
    expect((await traffic({ pattern: 'pair' })).passed).toBe(true);
    expect(warnings).toEqual([expect.stringMatching(/nobody awaited failed: .* remoteAccess$/)]);
  });

  test('gives a program no host by a name that several share', async () => {
    const { fault, start } = await liveSubnet();
    await fault({ kind: 'rename', node: 'host-1', description: 'host-2' });
    const { status, stderr } = await start('smpquery -D nd 0', { SIM_HOST: 'host-2' }).ended;
    expect([status !== 0, stderr]).toEqual([
      true,
      expect.stringContaining('SIM_HOST: 2 nodes are called "host-2"'),
    ]);
  });

  test('refuses a request with a misspelt key', async () => {
    const { control } = await liveSubnet();
    await expect(control({ command: 'startTraffic', trafic: {} })).rejects.toThrow(
      'the nearest is "traffic"',
    );
  });

  test.skipIf(!hasTshark())('captures what a host sends to itself', async () => {
    const capture = scratchPath('own.pcap');
    const flags = ['--topology', 'fat-tree:4x2', '--capture', capture];
    expect((await ibkit('exec', ...flags, '--', 'saquery', '-t', '30000', 'NR')).status).toBe(0);
    const fields = ['mgmtclass', 'method', 'attributeid'].map((name) => `infiniband.mad.${name}`);
    const mads = (await tshark(capture, fields)).map((mad) => Object.values(mad).join());
    expect(mads).toEqual(expect.arrayContaining(['0x03,0x12,0x0011', '0x03,0x92,0x0011']));
  });
});
