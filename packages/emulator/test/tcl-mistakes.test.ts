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

/** What becomes of three packets or events under each body: how many count or the error, and any warning. */
async function outcomes(cases, attempt) {
  const { stderr } = await run(`${ACTIVE}
    foreach body [list ${cases.map(([body]) => `{${body}}`).join(' ')}] {
      set heard 0
      proc act {it} "incr ::heard; $body"
      catch {${attempt}} result
      puts stderr "$result."
      delete_[lindex [split $it @] 0] $it
      IGCGenerator_Wait $a 1e6
      IGCGenerator_Reset $b
    }`);
  const told = stderr.replaceAll('ibkit: warning: exerciser 1: ', '').split('.\n');
  return cases.map(([body], i) => [body, ...told[i].split('\n').reverse()]);
}

/** The ways in which a procedure can come to give a value. */
const spellings = ([value, ...outcome]) =>
  [`return ${value}`, `set r ${value}; return $r`, `expr {1 ? "${value}" : 0}`].map((body) => [
    body,
    ...outcome,
  ]);

describe.skipIf(!hasTcl())('a Tcl script', () => {
  test("has a handler's result read by its value alone", async () => {
    const refused = (word) => [
      word,
      expect.stringMatching(`result of a handler: expected .*, not "${word}"`),
    ];
    const gave = (word, outcome) =>
      expect.stringContaining(`a handler gave "${word}", and its packet is ${outcome}; return `);
    const cases = [
      ...[
        ['HANDLER_PASS', '3'],
        ['$::HANDLER_PASS', '3'],
        ['HANDLER_DONE', '0'],
        ['7', '0'],
        ['$it', '0'],
        ['-1', '3', gave('-1', 'passed on')],
        ['keep', '0', gave('keep', 'used up')],
        ...['HANDLER_PAS', 'HANDLE_PASS', 'PASS', 'handler_pass', 'CB_UNREGISTER'].map(refused),
      ].flatMap(spellings),
      ['list a b', '0'],
      ['lindex {- one two three} $::heard', '0', gave('one', 'used up')],
      ['return -code break', 'act: break or continue outside any loop'],
    ];
    const attempt = `IGCGenerator_RegisterPacketHandler $b [set it [new_IGCPacketHandlerTcl always act]]
      send 3; IGCGenerator_Wait $a 1e6
      IGCStatus_Get [IGCGenerator_StatusRead $b] MemoryPackets`;
    expect(await outcomes(cases, attempt)).toEqual(cases);
  });

  test('has a callback unregistered only by name', async () => {
    const gave = (word) =>
      expect.stringContaining(`a callback gave "${word}", and it stays registered; return `);
    const cases = [
      ...[
        ['CB_CONTINUE', '3'],
        ['CB_UNREGISTER', '1'],
        ['$::CB_UNREGISTER', '1'],
        ['7', '3'],
        ['-1', '3', gave('-1')],
        ['stop', '3', gave('stop')],
        ['CB_UNREGISTR', expect.stringContaining('expected CB_UNREGISTER or CB_CONTINUE')],
      ].flatMap(spellings),
      ['string first x y', '3', gave('-1')],
    ];
    const attempt = `IGCGenerator_RegisterCallBack $b [set it [new_IGCCallBackTcl act]]
      send 3; IGCGenerator_Wait $a 1e6; set heard`;
    expect(await outcomes(cases, attempt)).toEqual(cases);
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

  test('cannot give a number, or a list of numbers, for bytes', async () => {
    const takers = [
      'IGCGenerator_PatternValueWrite $a 0 $it',
      'IGCGenerator_PatternMaskWrite $a 0 $it',
      'IGCGenerator_LinkPacketSend $a $it',
      'IGCPacket_SetPayload $packet $it',
      'IGCPacket_Set [new_IGCSMPPacket] SMP_Data $it',
      'IGCPacket_Set [new_IGCSMPPacket] SMP_InitialPath [new_IGCVal $it]',
      'IGCObject_Set [new_IGCLinearForwardingTable] Ports $it',
      'IGCBuffer_PushData [new_IGCBuffer] $it',
      'new_IGCBuffer $it',
    ];
    const { stdout } = await run(`${CONNECTED}
      foreach taker {${takers.map((taker) => `{${taker}}`).join(' ')}} {
        foreach it [list 0xc0ffee 666 [expr {1 << 8}] {0 1 3} [binary format I 0x31323334] abc] {
          puts -nonewline [expr {[catch $taker said] ? [string match {*expected bytes*} $said] : "-"}]
        }
        puts ""
      }`);
    expect(stdout).toBe('1111--\n'.repeat(takers.length));
  });

  test('can give bytes that happen to be digits, and those that it has read', async () => {
    const { stdout } = await run(`${CONNECTED}
      set smp [new_IGCSMPPacket]
      IGCPacket_SetPayload $packet [binary format a* 12]
      IGCPacket_Set $smp LRH_DLID 12
      IGCPacket_Set $smp SMP_Data [IGCPacket_GetPayload $packet]
      puts [IGCPacket_Get $smp LRH_DLID]
      puts [string range [binary encode hex [IGCPacket_Get $smp SMP_Data]] 0 5]
      IGCPacket_SetPayload $packet [string repeat \\x33 256]`);
    expect(stdout).toBe('12\n313200\n');
  });

  test('can name only the constants of the family that a place takes', async () => {
    const places = [
      ['IGCPacket_Set $packet IGP_InsertError', 'EBP'],
      ['IGCPacket_Set $packet BTH_OpCode', 'rcSendMiddle'],
      ['IGCObject_Set [new_IGCPortInfo] PortState', 'LINKSTATE_DOWN'],
      ['IGCObject_Set [new_IGCPortInfo] PortPhysicalState', 'TRAINSTATE_SLEEP'],
      ['IGCObject_Set [new_IGCPortInfo] LinkDownDefaultState', 'TRAINSTATE_SLEEP'],
      ['IGCGenerator_Set $a IG_ReceiveMode', 'RXMODE_PACKETCONTROL'],
      ['IGCGenerator_LinkStateWrite $a', 'LINKSTATE_DOWN'],
      ['IGCGenerator_LinkTrainingStateWrite $a', 'TRAINSTATE_SLEEP'],
      ['IGCGenerator_VLResourceWrite $a 0', 'VLRES_BUFFER'],
      ['IGCGenerator_PatternActionWrite $a 0', 'ACTION_DISCARDNOHIT'],
      ['IGCGenerator_PatternActionWrite $a 0 0', 'PATTERN_BUFFER'],
      ['IGCGenerator_SkipTestRun $a', 'SKIP_1'],
      ['IGCCallBack_SetNotifyMask [new_IGCCallBackTcl list]', 'NOTIFY_LINKSTATE'],
      ['new_IGCIBAPacket', 'rcSendMiddle'],
      ['new_IGCError', 'E_PROPERTY'],
      ['IGCPacket_Set $packet LRH_DLID', ''],
      ['IGCPacket_Set $packet IGP_BadICRC', ''],
      ['IGCGenerator_VLAllResourceWrite $a', ''],
      ['IGCGenerator_EnableMADHandling $a', ''],
      ['IGCGenerator_Wait $a', ''],
    ];
    // Each of these stands for 1.
    const names = [...new Set(places.map(([, name]) => name).filter(Boolean))].join(' ');
    const { stdout } = await run(`${CONNECTED}
      foreach place {${places.map(([place]) => `{${place}}`).join(' ')} {IGCBuffer_Push [new_IGCBuffer] 8}} {
        puts [lmap name {${names}} {if {[catch "$place $name"]} continue; set name}]
      }
      catch {IGCPacket_Set $packet IGP_InsertError LINKSTATE_ACTIVE} message
      puts -nonewline $message`);
    expect(stdout.split('\n')).toEqual([
      ...places.map(([, name]) => name),
      names,
      'IGCPacket_Set: IGP_InsertError: expected a constant of InsertError, not LINKSTATE_ACTIVE, which is of LinkState',
    ]);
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
