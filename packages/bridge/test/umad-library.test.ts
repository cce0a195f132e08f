import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Bridge, buildLibrary } from '@ibkit/bridge';
import { Fabric, fatTree } from '@ibkit/fabric';
import { MAD_OFFSET, MadHeader } from '@ibkit/mad';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hasManagementTools, programsOn, scratchPath } from '#oracle';

const CLIENT = join(import.meta.dirname, 'umad-client.c');
const STRICT = ['-Wall', '-Wextra', '-Wshadow', '-Werror'];
const SANITIZED = ['-g', '-fsanitize=address,undefined', '-fno-sanitize-recover=all'];

/** OpenSM has brought it up, and stays. */
async function sanitizedSubnet() {
  const fabric = new Fabric(fatTree(4, 2));
  const library = await buildLibrary({ flags: [...STRICT, ...SANITIZED] });
  const bridge = await Bridge.open(fabric, { library });
  onTestFinished(() => bridge.close());
  const runtime = String(execFileSync('gcc', ['-print-file-name=libasan.so'])).trim();
  const programs = programsOn({
    ...bridge.environment,
    LD_PRELOAD: `${runtime}:${bridge.environment.LD_PRELOAD}`,
    // Debian's programs leave their own memory to the exit.
    ASAN_OPTIONS: 'detect_leaks=0',
  });
  const sm = programs.opensm();
  await sm.logs('SUBNET UP');
  return { ...programs, sm, fabric };
}

describe.skipIf(!hasManagementTools())('with warnings as errors, under AddressSanitizer', () => {
  test('the library carries OpenSM and the diagnostics', async () => {
    const { run, sm } = await sanitizedSubnet();
    expect(await run('ibstat')).toContain('State: Active');
    expect((await run('ibnetdiscover -t 30000')).match(/^Ca/gm)).toHaveLength(8);
    expect((await run('saquery -t 30000 -p')).match(/PathRecord/g)).toHaveLength(14 * 14);
    expect(await run('ibqueryerrors -t 30000')).toContain('14 nodes checked');
    expect(await sm.kill('SIGTERM')).toMatchObject({ status: 0, stderr: '' });
    expect(sm.errors()).toEqual([]);
  });

  test("a C program finds Linux's rules for agents, timeouts and RMPP, and no leak", async () => {
    const { start, fabric } = await sanitizedSubnet();
    const client = scratchPath('client');
    execFileSync('gcc', [...SANITIZED, CLIENT, '-libumad', '-pthread', '-o', client]);
    const sent = { lost: 0, segments: 0 };
    fabric.tap((packet) => {
      const { mgmtClass, transactionId } = MadHeader.decode(packet, MAD_OFFSET);
      if ((transactionId & 0xffffffffn) === 0xdeadn) sent.lost++;
      if (mgmtClass === 0x35) sent.segments++;
    });
    const { lid } = fabric.findNode('host-7').port(1);
    expect(await start(`${client} ${lid}`, { ASAN_OPTIONS: 'detect_leaks=1' }).ended).toMatchObject(
      {
        status: 0,
        stdout: 'done\n',
        stderr: 'ibkit: class 0x35 is already served on port 1 of "host-0"\n',
      },
    );
    expect(sent.lost).toBe(3);
    expect(sent.segments).toBeGreaterThan((2 * 100_000) / 216);
  });
});

test.skipIf(!hasManagementTools())(
  "a program keeps Linux's 200,000 unread MADs and its timeouts, and is told of any loss",
  async () => {
    const bridge = await Bridge.open(new Fabric(fatTree(4, 2)));
    onTestFinished(() => bridge.close());
    const client = scratchPath('client');
    execFileSync('gcc', [CLIENT, '-libumad', '-pthread', '-o', client]);
    const ended = await programsOn(bridge.environment).start(`${client} unread 210000`).ended;
    expect(ended).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/^ibkit: client left too many MADs unread; .* are lost\n$/),
    });
    // The socket holds a few more.
    expect(Number(ended.stdout)).toBeGreaterThanOrEqual(200_000);
    expect(Number(ended.stdout)).toBeLessThan(210_000);
  },
);
