// What a script gets wrong, or leaves undone, never passes in silence.
import { chmodSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hasTcl, hasTshark, scratchPath, tshark } from '#oracle';
import { ibkit, saved } from './cli.ts';

const CONNECTED = `
  set a [new_IGCGenerator]; IGCGenerator_Connect $a 0
  set b [new_IGCGenerator]; IGCGenerator_Connect $b 1
  set packet [new_IGCIBAPacket ucSendOnly]
  IGCPacket_Set $packet BTH_DestQP 7
  proc send {count} {while {[incr count -1] >= 0} {IGCGenerator_PacketSend $::a $::packet}}
  proc always {packet} {return 1}`;
const ACTIVE = `${CONNECTED}
  foreach state {3 4} {foreach end [list $a $b] {IGCGenerator_LinkStateWrite $end $state}}
  IGCGenerator_Wait $a 1e6`;

const run = (script, ...flags) =>
  ibkit('tcl', '--peer', 'exerciser', ...flags, saved('test.tcl', script));

/** What becomes of three packets or events under each body: how many count, or the error. */
async function outcomes(bodies, attempt) {
  const { stdout, stderr } = await run(`${ACTIVE}
    foreach body [list ${bodies.map((body) => `{${body}}`).join(' ')}] {
      set heard 0
      proc act {it} "incr ::heard; $body"
      catch {${attempt}} result
      puts $result
      delete_[lindex [split $it @] 0] $it
      IGCGenerator_Wait $a 1e6
      IGCGenerator_Reset $b
    }`);
  expect(stderr).toBe('');
  return stdout.trim().split('\n');
}

describe.skipIf(!hasTcl())('a Tcl script', () => {
  test("has a handler's result taken as it was meant", async () => {
    const refusal = (word) =>
      expect.stringMatching(`result of a handler: expected .*, not "${word}"`);
    const cases = [
      ['return HANDLER_PASS', '3'],
      ['return $::HANDLER_PASS', '3'],
      ['expr {$it ne "" ? $::HANDLER_PASS : $::HANDLER_DONE}', '3'],
      ['return -1', '3'],
      ['return HANDLER_DONE', '0'],
      ['return ok', '0'],
      ['lsearch {} x', '0'],
      ['set ::state ACTIVE', '0'],
      ['set ::last $it', '0'],
      ['return HANDLER_PAS', refusal('HANDLER_PAS')],
      ['if 1 {return "keep"}', refusal('keep')],
      ['return PASS', refusal('PASS')],
      ['string tolower HANDLER_PASS', refusal('handler_pass')],
      ['return $::CB_UNREGISTER', refusal('CB_UNREGISTER')],
      ['return -code break', 'act: break or continue outside any loop'],
    ];
    const attempt = `IGCGenerator_RegisterPacketHandler $b [set it [new_IGCPacketHandlerTcl always act]]
      send 3; IGCGenerator_Wait $a 1e6
      IGCStatus_Get [IGCGenerator_StatusRead $b] MemoryPackets`;
    expect(
      await outcomes(
        cases.map(([body]) => body),
        attempt,
      ),
    ).toEqual(cases.map(([, it]) => it));
  });

  test('has a callback unregistered only by name', async () => {
    const cases = [
      ['return -1', '3'],
      ['string first x y', '3'],
      ['return CB_CONTINUE', '3'],
      ['return CB_UNREGISTER', '1'],
      ['return $::CB_UNREGISTER', '1'],
      ['return CB_UNREGISTR', expect.stringContaining('expected CB_UNREGISTER or CB_CONTINUE')],
      ['return stop', expect.stringContaining('not "stop"')],
    ];
    const attempt = `IGCGenerator_RegisterCallBack $b [set it [new_IGCCallBackTcl act]]
      send 3; IGCGenerator_Wait $a 1e6; set heard`;
    expect(
      await outcomes(
        cases.map(([body]) => body),
        attempt,
      ),
    ).toEqual(cases.map(([, it]) => it));
  });

  const STORED = `IGCGenerator_Set $a IG_RepeatSequence 50
    IGCGenerator_TransmitProg $a $packet; IGCGenerator_TransmitRun $a`;

  test
    .skipIf(!hasTshark())
    .for([
      ['send 50'],
      ['send 50; exit'],
      ['send 50; delete_IGCGenerator $a'],
      [STORED],
      [`${STORED}; IGCGenerator_Wait $a 100`],
      ['IGCGenerator_RegisterPacketHandler $b [new_IGCPacketHandlerTcl always puts]; send 50'],
    ])('has its last packets leave with no wait (%#)', async ([script]) => {
    const capture = scratchPath('out.pcap');
    const ran = await run(`${ACTIVE}\n${script}`, '--capture', capture);
    expect(ran).toEqual({ status: 0, stdout: '', stderr: '' });
    const frames = await tshark(capture, ['infiniband.bth.psn']);
    expect(frames.map((frame) => Number(frame['infiniband.bth.psn']))).toEqual([
      ...Array(50).keys(),
    ]);
  });

  test.for([
    [`${CONNECTED}; send 5`, '0: 5 packets never left: the link is not active'],
    [`${ACTIVE}; ${STORED.replace('50', '0')}`, '0: the transmit memory was stopped as it began'],
    [
      `${ACTIVE}; set packet [new_IGCSMPPacket]; send 300; IGCGenerator_Wait $a 1e6`,
      // An SMP takes 5 blocks, so the buffer's 1024 hold 204.
      '1: the receive buffer, where SMPs go, overflowed, and has lost 96 packets unread',
    ],
  ])('is told of what it loses (%#)', async ([script, warning]) => {
    const { status, stderr } = await run(script);
    expect([status, stderr.trim().split('\n')]).toEqual([
      0,
      [expect.stringContaining(`ibkit: warning: exerciser ${warning}`)],
    ]);
  });

  test('cannot give a number for the bytes of a pattern', async () => {
    const { stdout } = await run(`${CONNECTED}
      foreach pattern [list 0xc0ffee 666 [expr {1 << 8}] [binary format I 0x31323334] abc] {
        puts -nonewline [catch {IGCGenerator_PatternValueWrite $a 0 $pattern}]
      }`);
    expect(stdout).toBe('11100');
  });

  test('cannot replace a read-only file', async () => {
    const path = saved('kept.bin', 'precious');
    chmodSync(path, 0o444);
    const { status, stderr } = await run(`IGCBuffer_WriteFile [new_IGCBuffer abc] {${path}}`);
    expect([status, readFileSync(path, 'utf8')]).toEqual([1, 'precious']);
    expect(stderr).toContain(`${path}: permission denied`);
  });

  test.for([
    ['S a --peer exerciser b', '1: a --peer exerciser b', /--peer follows an argument/],
    ['S a -v --help', '1: a -v --help', /^$/],
    ['S --peer exerciser', '2: ', /^$/],
    ['S --peer exerciser a b', '2: a b', /^$/],
    ['--peer exerciser S -- --peer switch --', '2: --peer switch --', /^$/],
    ['S a -- --peer exerciser', '1: a --peer exerciser', /^$/],
    ['-- S --peer exerciser', '1: --peer exerciser', /^$/],
    ['S --pear exerciser', '', /unknown option '--pear'/],
    ['--plug host-0 S --peer switch', '', /cannot be used with/],
  ])('gets its arguments from "%s"', async ([words, stdout, stderr]) => {
    const script = saved(
      's.tcl',
      'puts -nonewline "[IGCGeneratorList_Count [new_IGCGeneratorList]]: $argv"',
    );
    const args = words.split(' ').map((word) => (word === 'S' ? script : word));
    expect(await ibkit('tcl', ...args)).toEqual({
      status: stdout ? 0 : 2,
      stdout,
      stderr: expect.stringMatching(stderr),
    });
  });
});
