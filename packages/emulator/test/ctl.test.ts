import { readFileSync } from 'node:fs';
import { loadTopology } from '@ibkit/emulator';
import { describe, expect, test } from 'vitest';
import { eventually, hasManagementTools, scratchPath } from '#oracle';
import { jsonLines, pipeInto, saved } from './cli.ts';
import { fieldsOf, liveSubnet } from './live.ts';

const QUIET = { status: 0, stdout: '', stderr: '' };

async function controlled(options?) {
  const live = await liveSubnet(options);
  const script = (text, ...args) => pipeInto(text, 'ctl', '--socket', live.socket, ...args);
  const ibsim = (line) => live.control({ command: 'ibsim', words: line.split(' ') });
  const upLinks = async () => (await live.control({ command: 'status' })).upLinks;
  return {
    ...live,
    script,
    ibsim,
    linksUp: (count) => eventually(async () => expect(await upLinks()).toBe(count)),
  };
}

describe.skipIf(!hasManagementTools())('ibkit ctl', () => {
  test("applies faults and runs flows in a scenario file's words", async () => {
    const { script, tool, lid, allActive } = await controlled();
    const result = await script(
      `fault degrade leaf-0[3] width=1 speed=DDR
      fault rename host-1 description="web 01"
      fault pullCable host-6
      fault pullCable host-7
      fault addCable host-6[1] to=leaf-3[2]
      fault setCounter node=leaf-2 port=1 counter=symbolErrorCounter value=12
      fault drop host-2 count=all match.opcode=rcSendOnly
      await-active
      traffic from=host-2 to=host-3 op=read size=4K count=3
      traffic from=host-2 to=host-3 op=send size=8 timeout=5 retryCount=2`,
      '--json',
    );
    expect(result).toMatchObject({ status: 1, stderr: '' });
    expect(jsonLines(result)).toMatchObject([
      { completed: 3, verifiedBytes: 3 * 4096 },
      { failed: 1, retransmits: 2, errors: { transportRetriesExceeded: 1 } },
    ]);
    await allActive();
    const links = await tool('iblinkinfo -l');
    expect(links).toMatch(/"\s*leaf-0" +\d+ +3\[.*1X +5.0 Gbps Active/);
    expect(links).toMatch(/"\s*leaf-0" +\d+ +2\[.*"web 01"/);
    expect(links).toMatch(/"\s*leaf-3" +\d+ +2\[.*"host-6"/);
    expect(fieldsOf(await tool(`perfquery ${lid('leaf-2')} 1`)).SymbolErrorCounter).toBe('12');
  });

  test('names the line and the cause of each mistake, and goes on', async () => {
    const { script } = await controlled();
    const mistakes = {
      'fault delay host-1 delay=3':
        'delay: expected a time with its unit, such as 20us, 1.5ms or 2s',
      'fault pullCable host-1 colour=red': 'there is no key "colour" here',
      'fault pullCable leaf-0': 'pullCable: it needs a port, since "leaf-0" has 4 cables',
      'traffic to=nobody': 'no node is called "nobody"',
      'await-traffic': 'no traffic has been started',
      'Unlink "leaf-0"[9]': '"leaf-0" has no port 9',
      'Error "leaf-0" 101': 'expected Error NODE or NODE[PORT], then PERCENT and perhaps ATTRIBUTE',
      'Route 1 2': "ibkit lacks this command of ibsim's: ibtracert shows a route",
      explode: 'there is no command "explode"; "ibkit ctl help" lists them',
    };
    const { status, stdout, stderr } = await script(
      [...Object.keys(mistakes), 'status'].join('\n'),
    );
    const lines = Object.values(mistakes).map(
      (cause, i) => `ibkit: standard input:${i + 1}: ${cause}\n`,
    );
    expect({ status, stderr }).toEqual({ status: 2, stderr: lines.join('') });
    expect(stdout).toContain('16 in all, 16 up, 16 active');
  });

  test('saves the topology as it is now, and that loads again', async () => {
    const { script } = await controlled();
    const path = scratchPath('now.topo');
    expect(await script(`Unlink "leaf-1"[4]\nsave ${path}`)).toEqual(QUIET);
    expect(readFileSync(path, 'utf8').match(/^\[/gm)).toHaveLength(30);
    const again = await controlled({ topology: loadTopology(path) });
    expect(await again.control({ command: 'status' })).toMatchObject({
      hosts: 8,
      switches: 6,
      activeLinks: 15,
    });
  });

  test('runs an ibsim script whatever its line ends', async () => {
    const { script, linksUp } = await controlled();
    const inner = saved(
      'inner',
      '\ufeff# Two cables\r\rUNLINK "H-0002c90300000020"\r\n\tunlink "leaf-2"[3] # one\r\n',
    );
    expect(await script(`\ufeffStart\r\nVerbose 1\r\n!${inner}\r\nWait 0\r\n`)).toEqual(QUIET);
    await linksUp(14);
  });

  test('lists clients, and cuts one off', async () => {
    const { script, start, control } = await controlled();
    const { child, ended } = start('ibping -S', { SIM_HOST: 'host-7' });
    await eventually(async () =>
      expect((await control({ command: 'status' })).clients).toHaveLength(1),
    );
    const { stdout } = await script('Attached');
    expect(stdout).toMatch(`: ibping (process ${child.pid}) on host-7\n`);
    expect(await script(`X ${Number.parseInt(stdout, 10)}`)).toEqual(QUIET);
    expect((await ended).status).toBe(69);
  });
});

describe.skipIf(!hasManagementTools())("ibsim's console commands", () => {
  test('Unlink, ReLink, Link and Clear change the cables', async () => {
    const { ibsim, linksUp, tool, allActive, fabric } = await controlled();
    await ibsim('Unlink "spine-1"');
    await linksUp(12);
    await ibsim('ReLink "leaf-0"');
    await linksUp(13);
    await ibsim('Link "leaf-1"[4] "leaf-2"[4]');
    await linksUp(14);
    await allActive();
    expect(await tool('smpquery -D ND 0,1,3,2,4')).toContain('.leaf-2');
    await ibsim('Clear "host-7"[1]');
    await linksUp(13);
    expect(fabric.findNode('host-7').port(1).lid).toBe(0);
  });

  test('Error loses what enters a port, or the requests to a node for one attribute', async () => {
    const { ibsim, tool, start, lid } = await controlled();
    const isLost = async (query) =>
      expect((await start(`smpquery -t 30 ${query}`).ended).status).toBe(255);
    await ibsim('Error "leaf-0" 100 16');
    for (const address of ['-D 0,1', lid('leaf-0')]) {
      await isLost(`ND ${address}`);
      expect(await tool(`smpquery NI ${address}`)).toContain('Switch');
    }
    for (const beyond of ['-D 0,1,2', lid('host-1')])
      expect(await tool(`smpquery ND ${beyond}`)).toContain('.host-1');
    await ibsim('Error "leaf-0" 0');
    expect(await tool('smpquery -D ND 0,1')).toContain('.leaf-0');

    await ibsim('Error "host-1"[1] 100');
    await isLost('-D NI 0,1,2');
    await ibsim('Error "host-1"[1] 0');
    expect(
      Number(fieldsOf(await tool(`perfquery ${lid('host-1')} 1`)).PortRcvErrors),
    ).toBeGreaterThan(0);
  });

  test.for([
    ['', 'PortCounters.SymbolErrorCounter', '513'],
    ['-x ', 'PortCountersExtended.PortMulticastRcvPkts', '18446744073709551000'],
    ['-E ', 'PortRcvErrorDetails.PortDLIDMappingErrors', '7'],
    ['-D ', 'PortXmitDiscardDetails.PortInactiveDiscards', '9'],
  ])('perfquery %sshows a PerformanceSet of %s', async ([flag, counter, value]) => {
    const { ibsim, tool, lid } = await controlled();
    await ibsim(`PerformanceSet "leaf-1"[2] ${counter}=${value}`);
    const fields = fieldsOf(await tool(`perfquery ${flag}${lid('leaf-1')} 2`));
    expect(fields[counter.split('.')[1]]).toBe(value);
  });
});
