import { buildPacket, Opcode } from '@ibkit/packet';
import { describe, expect, test } from 'vitest';
import { eventually, hasManagementTools } from '#oracle';
import { fieldsOf, liveSubnet, underOpensm } from './live.ts';

describe.skipIf(!hasManagementTools())('a running OpenSM', () => {
  test('hears of a cable pulled under traffic and reroutes, and the traffic recovers', async () => {
    const { sm, control, fault, tool, lid, fabric } = await underOpensm();
    const exit = async () =>
      Number(/^0x\w+ (\d+) .*'host-7'/m.exec(await tool(`ibroute ${lid('leaf-1')}`))[1]);
    const port = await exit();
    // So large that the packets before the drops are well under a tenth of it.
    const size = 2 ** 23;
    // Seven tries of a second each leave OpenSM its time on a loaded machine.
    const traffic = { from: 'host-2', to: 'host-7', size: size / 64, count: 64, timeout: 18 };
    // From its hundredth packet on, the flow cannot end before the cable has been pulled.
    await fault({
      kind: 'drop',
      node: 'leaf-1',
      port,
      match: { vl: 0, opcode: 'rcWriteMiddle' },
      nth: 100,
      count: Infinity,
    });
    await control({ command: 'startTraffic', traffic });
    await eventually(() =>
      expect(fabric.findNode('host-7').port(1).counters.receivedPackets).toBeGreaterThan(100),
    );
    await fault({ kind: 'pullCable', node: 'leaf-1', port });

    const result = await control({ command: 'awaitTraffic' });
    expect(result).toMatchObject({ completed: 64, failed: 0, verifiedBytes: size });
    expect(result.retransmits).toBeGreaterThan(0);
    expect(sm.log()).toMatch(
      `num:128 (Link state change) Producer:2 (Switch) from LID:${lid('leaf-1')} `,
    );
    expect(await exit()).toBe(7 - port);
    const counters = async (name, number) =>
      fieldsOf(await tool(`perfquery -x ${lid(name)} ${number}`));
    expect(4 * (await counters('host-2', 1)).PortXmitData).toBeGreaterThan(size);
    expect(4 * (await counters('leaf-1', 7 - port)).PortXmitData).toBeGreaterThan(0.9 * size);
    expect((await counters('leaf-1', port)).LinkDownedCounter).toBe('1');
  });

  test('logs the details of every trap that a node can raise', async () => {
    const { sm, control, fault, start, lid, fabric, tool } = await underOpensm(
      '',
      'm_key 0x5ec2e7\nm_key_protection_level 2',
    );
    const [a, b] = ['host-6', 'host-7'].map((name) => fabric.findNode(name).port(1));
    const send = ({ pKey = 0xffff, qKey = 0x80010000, times = 1 } = {}) => {
      const lrh = { slid: a.lid, dlid: b.lid, sl: 3 };
      const bth = { opcode: Opcode.udSendOnly, destQp: 1, pKey };
      const packet = buildPacket({
        lrh,
        bth,
        deth: { qKey, srcQp: 0x1234 },
        payload: new Uint8Array(256),
      });
      for (let i = 0; i < times; i++) a.send(fabric.frameOf(packet));
      return control({ command: 'status' });
    };
    const issuer = (name) =>
      `LID ${lid(name)}, GUID 0x${fabric.findNode(name).ports[0].guid.toString(16).padStart(16, '0')}`;
    const packet = (key) => `LID1 ${a.lid}, LID2 ${b.lid}, ${key}, SL 3, QP1 0x1234, QP2 0x1,`;

    await send({ qKey: 0xbad });
    await sm.logs(`"Bad Q_Key" from ${issuer('host-7')} : ${packet('Q_Key 0xbad')}`);

    await send({ pKey: 0x8bad });
    await sm.logs(
      `"Bad P_Key (switch external port)" from switch ${issuer('leaf-3')} port 1 : data_valid 0xfc00, ${packet('PKey 0x8bad')}`,
    );

    const { pKeys } = b;
    b.pKeys = [0x8001];
    await send();
    await sm.logs(`"Bad P_Key" from ${issuer('host-7')} : ${packet('P_Key 0xffff')}`);
    b.pKeys = pKeys;

    await start(`smpquery -t 50 -y 0xbad PI ${b.lid} 1`, { SIM_HOST: 'host-3' }).ended;
    await sm.logs(
      `"Bad M_Key" from ${issuer('host-7')}, Method 0x1, Attribute 0x15, AttrMod 0x1, M_Key 0x0000000000000bad`,
    );

    await fault({ kind: 'rename', node: 'host-5', description: 'database' });
    await sm.logs(`from ${issuer('host-5')}, ChangeFlags 0x0001`);
    await eventually(async () =>
      expect(await tool(`saquery ${lid('host-5')}`)).toContain('.database'),
    );

    await fault({ kind: 'setSystemImageGuid', node: 'leaf-2', guid: '0xabcdef' });
    await sm.logs(
      `"System Image GUID changed" from ${issuer('leaf-2')}, new SysImageGUID 0x0000000000abcdef`,
    );

    const port = (name, number) => `Producer:2 (Switch) from LID:${lid(name)} Port ${number} `;
    await fault({ kind: 'corrupt', node: 'host-6', count: 9, match: { destQp: 1 } });
    await send({ times: 9 });
    await sm.logs(`num:129 (Local Link integrity threshold reached) ${port('leaf-3', 1)}`);

    await fault({ kind: 'overrun', node: 'leaf-3', port: 1 });
    await send({ times: 10_000 });
    await sm.logs(`num:130 (Excessive Buffer Overrun Threshold reached) ${port('leaf-3', 1)}`);

    await fault({ kind: 'stopFlowControl', node: 'host-3' });
    await sm.logs(`num:131 (Flow Control Update watchdog timer expired) ${port('leaf-1', 2)}`);
  });

  test('in standby takes over from a master that is killed', async () => {
    const {
      sm: master,
      opensm,
      run,
      lid,
      tool,
      fault,
      traffic,
      allActive,
      control,
    } = await underOpensm('-p 10');
    const polling = 'sminfo_polling_timeout 300\npolling_retry_number 2';
    const standby = opensm('-p 5', polling, { SIM_HOST: 'host-7' });
    await standby.logs('Entering STANDBY state');
    // On a loaded machine the standby may take over early, and hand back.
    const isMaster = (host, pattern) =>
      eventually(async () => expect(await tool(`sminfo ${lid(host)}`)).toMatch(pattern));
    await isMaster('host-0', /0x2c90300000011, .* priority 10 state 3/);

    await master.kill('SIGKILL');
    await standby.logs(/Entering MASTER state.*SUBNET UP/s);
    await isMaster('host-7', /0x2c90300000081, .* priority 5 state 3/);
    await eventually(async () =>
      expect(await run('ibstat', { SIM_HOST: 'host-3' })).toContain(`SM lid: ${lid('host-7')}\n`),
    );
    expect((await control({ command: 'status' })).managers).toMatchObject([
      { description: 'host-7' },
    ]);

    await fault({ kind: 'pullCable', node: 'leaf-1', port: 3 });
    await standby.logs(/num:128 .*SUBNET UP/s);
    await allActive();
    expect(await traffic({ pattern: 'all-to-all', size: 64 })).toMatchObject({ completed: 56 });
  });

  test('is refused a port that has the built-in manager, with advice', async () => {
    const { opensm } = await liveSubnet();
    expect((await opensm('-o').ended).stderr).toContain('start the emulator with --sm none');
  });
});
