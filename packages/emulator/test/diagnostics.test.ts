import { describe, expect, test } from 'vitest';
import { eventually, hasManagementTools } from '#oracle';
import { fieldsOf, liveSubnet, PATIENT, underOpensm } from './live.ts';

const count = (text, pattern) => text.match(new RegExp(pattern, 'gm'))?.length ?? 0;

// `each`, because vitest's `describe.for` forgets a `skipIf` before it.
describe.skipIf(!hasManagementTools()).each([
  ['the built-in manager', (options?) => liveSubnet(options)],
  ['OpenSM', (options?) => underOpensm('', '', options)],
])('under %s', (_, start) => {
  test('ibstat, smpquery, sminfo and iblinkinfo describe the fabric', async () => {
    const { run, tool, lid } = await start();
    const stat = await run('ibstat', { SIM_HOST: 'host-5' });
    expect(stat).toMatch(/State: Active\s+Physical state: LinkUp\s+Rate: 40\s/);
    expect(stat).toMatch(`Base lid: ${lid('host-5')}\n\t\tLMC: 0\n\t\tSM lid: ${lid('host-0')}\n`);
    expect(stat).toContain('Port GUID: 0x0002c90300000061');

    expect(/Capability mask: (\w+)/.exec(stat)[1] & (1 << 16), 'IsCMSupported').not.toBe(0);

    const query = async (words) => fieldsOf(await tool(`smpquery ${words}`));
    const leaf = lid('leaf-2');
    expect(await tool(`smpquery PI ${lid('host-5')} 1`)).toContain(
      'IsCommunicatonManagementSupported',
    );
    expect(await tool(`smpquery PI ${leaf} 0`)).not.toContain('IsCommunicatonManagement');
    expect(await query(`NI ${leaf}`)).toMatchObject({ NodeType: 'Switch', NumPorts: '4' });
    expect(await query(`SI ${leaf}`)).toMatchObject({ LinearFdbTop: '14' });
    expect(await query(`PI ${leaf} 3`)).toMatchObject({
      LinkState: 'Active',
      LinkWidthActive: '4X',
    });
    for (const address of [lid('host-5'), '-D 0,1,3,3,2', `-c ${leaf} 0,2`, '-G 0x2c90300000061']) {
      expect(await query(`ND ${address}`)).toEqual({ 'Node Description': 'host-5' });
    }

    expect(await tool('sminfo', { SIM_HOST: 'host-5' })).toMatch(
      /sm guid 0x2c90300000011, .* state 3 SMINFO_MASTER/,
    );
    const links = await tool('iblinkinfo');
    expect(count(links, /4X +10.0 Gbps Active\/ +LinkUp/)).toBe(32);
    expect(links).not.toContain('Could be');
  });

  test('ibroute and ibtracert show the way that data takes', async () => {
    const { tool, lid, traffic } = await start();
    const table = await tool(`ibroute ${lid('leaf-0')}`);
    expect(table).toContain('14 valid lids dumped');
    const exit = Number(/^0x\w+ (\d+) .*'host-7'/m.exec(table)[1]);
    const trace = await tool(`ibtracert ${lid('host-1')} ${lid('host-7')}`);
    const names = Array.from(trace.matchAll(/"(.*)"$/gm), (match) => match[1]);
    expect(names).toEqual(['host-1', 'leaf-0', `spine-${exit - 3}`, 'leaf-3', 'host-7', 'host-7']);

    await traffic({ from: 'host-1', to: 'host-7', size: 2 ** 20 });
    const sent = async (port) =>
      4 * fieldsOf(await tool(`perfquery ${lid('leaf-0')} ${port}`)).PortXmitData;
    expect(await sent(exit)).toBeGreaterThan(2 ** 20);
    expect(await sent(7 - exit)).toBeLessThan(2 ** 19);
  });

  test('perfquery counts each word, and ibqueryerrors finds a bad cable', async () => {
    const { start: begin, tool, lid, traffic, fault } = await start();
    expect(await tool('ibqueryerrors')).toContain('14 nodes checked, 0 bad nodes found');
    await tool(`perfquery -x -R ${lid('host-2')} 1`);
    await traffic({ from: 'host-2', to: 'host-7', size: 2 ** 20, mtu: 2048 });
    const { PortXmitData, PortXmitPkts } = fieldsOf(await tool(`perfquery -x ${lid('host-2')} 1`));
    // LRH, BTH and ICRC on each of 512 packets, one RETH, and MADs of 288 bytes.
    const mads = PortXmitPkts - 512;
    expect(mads).toBeLessThan(10);
    expect(4 * PortXmitData).toBe(2 ** 20 + 512 * (8 + 12 + 4) + 16 + mads * 288);

    await fault({ kind: 'corrupt', node: 'host-2', count: 3, match: { opcode: 'rcWriteMiddle' } });
    await traffic({ from: 'host-2', to: 'host-3' });
    const { status, stdout } = await begin(`ibqueryerrors ${PATIENT}`).ended;
    expect(stdout).toMatch(/Errors for \w+ "leaf-1".* port 1: \[PortRcvErrors == 3 /s);
    expect(stdout).toContain('1 bad nodes found');
    expect(status).toBe(1);
  });

  test('saquery lists every record of a table', async () => {
    const { tool, lid } = await start({ topology: 'fat-tree:8x3' });
    const nodes = await tool('saquery -N', { SIM_HOST: 'host-100' });
    expect(new Set(nodes.match(/NodeDescription\.+\S+/g)).size).toBe(128 + 80);
    expect(count(await tool('saquery LR'), 'LinkRecord dump')).toBe(2 * 3 * 128);
    const path = await tool(`saquery --src-to-dst ${lid('host-1')}:${lid('host-99')}`);
    expect(fieldsOf(path)).toMatchObject({ dlid: `${lid('host-99')}`, rate: '0x87' });
  });

  test('ibportstate disables a port, enables it and narrows it', async () => {
    const { tool, lid, allActive, fabric } = await start();
    const portState = (words = '') => tool(`ibportstate ${lid('leaf-0')} 2 ${words}`.trim());
    const host = fabric.findNode('host-1').port(1);
    expect(await portState()).toMatch(/Peer PortInfo:.*LinkState:\.+Active/s);
    await portState('disable');
    expect(fieldsOf(await portState())).toMatchObject({ PhysLinkState: 'Disabled' });
    expect(host.state).toBe('down');
    await portState('width 1');
    await portState('enable');
    await eventually(() => expect(host.state).toBe('active'));
    await allActive();
    expect(fieldsOf(await portState())).toMatchObject({ LinkWidthActive: '1X' });
  });

  test('ibping reaches its server', async () => {
    const { start: begin, tool, lid } = await start();
    begin('ibping -S', { SIM_HOST: 'host-7' });
    await eventually(async () =>
      expect(await tool(`ibping -f -c 20 ${lid('host-7')}`)).toContain(
        '20 received, 0% packet loss',
      ),
    );
  });
});
