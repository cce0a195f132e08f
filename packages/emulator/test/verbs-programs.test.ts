// Debian's own programs of libibverbs, judged by their exit status, by ibstat and by tshark.
import { Opcode } from '@ibkit/packet';
import { describe, expect, test } from 'vitest';
import { hasTshark, hasVerbsPrograms, scratchPath, tshark } from '#oracle';
import { FAR, verbsRig } from './verbs-rig.ts';

describe.skipIf(!hasVerbsPrograms())('programs of libibverbs', () => {
  test('ibv_devices and ibv_devinfo show the adapter that ibstat shows', async () => {
    const { start } = await verbsRig();
    const lids = new Set();
    for (const SIM_HOST of ['host-0', FAR.host]) {
      const run = (...command) => start(command, { SIM_HOST }).succeeds();
      const stat = await run('/usr/sbin/ibstat');
      const shown = (label) => new RegExp(`${label}: (?:0x)?(\\w+)`).exec(stat)[1];
      const inFours = (digits) => digits.match(/..../g).join(':');
      expect(await run('ibv_devices')).toMatch(new RegExp(`ibkit0\\s+${shown('Node GUID')}\n$`));
      const info = (await run('ibv_devinfo', '-v')).replace(/\t+/g, ' ');
      for (const line of [
        `node_guid: ${inFours(shown('Node GUID'))}`,
        `port_lid: ${shown('Base lid')}`,
        `sm_lid: ${shown('SM lid')}`,
        `port_cap_flags: 0x${shown('Capability mask')}`,
        `GID[  0]: fe80:0000:0000:0000:${inFours(shown('Port GUID'))}`,
        'state: PORT_ACTIVE (4)',
        'phys_state: LINK_UP (5)',
        'active_width: 4X (2)',
        'active_speed: 10.0 Gbps (4)',
      ])
        expect(info).toContain(` ${line}\n`);
      lids.add(shown('Base lid'));
    }
    expect(lids.size).toBe(2);
  });

  test('a switch has no device, and a host that does not exist is named', async () => {
    const { start } = await verbsRig();
    expect(await start(['ibv_devices'], { SIM_HOST: 'leaf-0' }).succeeds()).not.toContain('ibkit0');
    const lost = start(['ibv_devices'], { SIM_HOST: 'nowhere' });
    expect(await lost.ended).toBe(1);
    expect(lost.output).toContain('no node is called "nowhere"');
  });

  test('a program in another PID namespace is told why it cannot open the device', async ({
    skip,
  }) => {
    const unshare = ['unshare', '--map-current-user', '--pid', '--fork'];
    const { start } = await verbsRig();
    skip((await start([...unshare, 'true']).ended) !== 0, 'this user cannot make namespaces');
    const apart = start([...unshare, 'ibv_devinfo']);
    expect(await apart.ended).not.toBe(0);
    expect(apart.output).toContain('it is in another PID namespace');
  });

  test.skipIf(!hasTshark())(
    'the ping-pongs pass, and tshark finds each of their messages',
    async () => {
      const capture = scratchPath('pingpong.pcap');
      const { pair, close, live } = await verbsRig({ capture });
      // Each has a size of its own, by which its packets are known.
      const runs = [
        ['ibv_rc_pingpong', 404, Opcode.rcSendOnly],
        ['ibv_rc_pingpong -c', 408, Opcode.rcSendOnly],
        ['ibv_rc_pingpong -e', 412, Opcode.rcSendOnly],
        ['ibv_rc_pingpong -N', 416, Opcode.rcSendOnly],
        ['ibv_uc_pingpong', 420, Opcode.ucSendOnly],
        ['ibv_ud_pingpong', 424, Opcode.udSendOnly],
        ['ibv_srq_pingpong -q 4', 428, Opcode.rcSendOnly],
      ];
      for (const [command, size] of runs) {
        const { client, server } = await pair(`${command} -r 20 -n 40 -s ${size}`);
        expect(client + server).not.toContain('invalid data');
        expect(client).toContain('40 iters in');
      }
      expect((await pair('ibv_rc_pingpong -c -g 0 -s 20000 -n 5')).server).not.toContain(
        'invalid data',
      );
      const [near, far] = ['host-0', FAR.host].map((name) => live.subnet.host(name).port);
      expect(near.peer.node).not.toBe(far.peer.node);
      close();

      const fields = [
        'infiniband.bth.opcode',
        'infiniband.lrh.slid',
        'infiniband.lrh.pktlen',
        'infiniband.grh.dgid',
      ];
      const frames = (await tshark(capture, fields)).map((frame) =>
        fields.map((name) => frame[name]),
      );
      for (const [command, size, opcode] of runs) {
        const words = (8 + 12 + (opcode === Opcode.udSendOnly ? 8 : 0) + size + 4) / 4;
        for (const { lid } of [near, far]) {
          const sent = frames.filter(
            (frame) => `${frame.slice(0, 3)}` === `${[opcode, lid, words]}`,
          );
          // With several queue pairs, each side may have sent some that it did not wait for.
          if (command.includes('srq')) expect(sent.length).toBeGreaterThanOrEqual(36);
          else expect(sent.length, command).toBe(40);
        }
      }
      const global = frames.filter(([opcode, , , dgid]) => dgid && +opcode === Opcode.rcSendLast);
      expect(global).toHaveLength(10);
    },
  );

  test.for(['send', 'write', 'read', 'atomic'])(
    'ib_%s_bw and its _lat form finish',
    async (name) => {
      const { pair } = await verbsRig();
      const size = name === 'atomic' ? 8 : 65536;
      expect((await pair(`ib_${name}_bw -F -n 150`)).client).toMatch(
        new RegExp(`^ ${size} +150 `, 'm'),
      );
      expect((await pair(`ib_${name}_lat -F -n 30`)).client).toMatch(/^ [28] +30 /m);
    },
  );

  test('perftest runs with events, a shared queue, a list of requests, and a multicast group', async () => {
    const { pair } = await verbsRig();
    for (const flags of ['-e', '--use-srq -q 2', '-l 4 -Q 4', '-c UC', '-c UD -g']) {
      expect((await pair(`ib_send_bw -F -n 40 -s 512 ${flags}`)).client).toMatch(/^ 512 +[48]0 /m);
    }
  });
});
