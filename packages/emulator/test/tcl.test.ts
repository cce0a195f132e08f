import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasTcl, hasTshark, readCapture, scratchPath, tshark } from '#oracle';
import { IBKIT, ibkit, saved } from './cli.ts';

const PRELUDE = `
  proc attempt {script} {
    catch {uplevel 1 $script} message options
    puts "[dict get $options -errorcode] | $message"
  }
  set a [new_IGCGenerator]
  IGCGenerator_Connect $a 0
  set packet [new_IGCIBAPacket ucSendOnly]`;

const PAIR = `
  set b [new_IGCGenerator]
  IGCGenerator_Connect $b 1
  IGCGenerator_EnableMADHandling $b yes
  IGCGenerator_AutoNegotiate $a
  proc send {count} {
    for {set i 0} {$i < $count} {incr i} {IGCGenerator_PacketSend $::a $::packet}
    IGCGenerator_Wait $::a 1e6
  }`;

async function printedBy(script, ...flags) {
  const { stdout, ...rest } = await ibkit(
    'tcl',
    ...flags,
    saved('test.tcl', `${PRELUDE}\n${script}`),
  );
  expect(rest).toEqual({ status: 0, stderr: '' });
  return stdout.split('\n').slice(0, -1);
}

const printedByPair = (script) => printedBy(`${PAIR}\n${script}`, '--peer', 'exerciser');

function inEnvironment(env, ...args) {
  const ran = spawnSync(process.execPath, [IBKIT, 'tcl', ...args], { env, encoding: 'utf8' });
  return { status: ran.status, stdout: ran.stdout, stderr: ran.stderr };
}

describe.skipIf(!hasTcl())('the Tcl binding', () => {
  test('has errors that catch sees, and that name their cause', async () => {
    const lines = await printedBy(`
      attempt {IGCPacket_Set $packet LRH_Dlid 1}
      attempt {IGCPacket_Set $packet LRH_DLID 65536}
      attempt {IGCPacket_Set $packet LRH_DLID {[exit 9]}}
      attempt {IGCPacket_SetPayload $packet \\u20ac}
      attempt {IGCGenerator_Connect [new_IGCGenerator] 0}
      attempt {IGCGenerator_Connect $a}
      attempt {IGCGenerator_PacketSend $a $a}
      attempt {IGCGenerator_PacketSend $a packet}
      attempt {IGCGenerator_Wait $a soon}
      attempt {IGCGenerator_PacketSend $a [IGCGenerator_PacketReceive $a .5]}
      attempt {ibkit_responder dut 70000 2 3}
      attempt {ibkit_responder nobody 1 2 3}
      delete_IGCIBAPacket $packet
      attempt {IGCGenerator_PacketSend $a $packet}
      attempt {delete_IGCIBAPacket $packet}`);
    expect(lines).toEqual([
      'IGAPI E_PROPERTY | IGCPacket_Set: IGCIBAPacket has no property "LRH_Dlid"; did you mean LRH_DLID?',
      'IGAPI E_RANGE | IGCPacket_Set: LRH_DLID: 65536 is out of range (0 to 65535)',
      'IGAPI E_TYPE | IGCPacket_Set: LRH_DLID: expected a whole number, not "[exit 9]"',
      'IGAPI E_TYPE | IGCPacket_SetPayload: data: character 0 is not a byte',
      'IGAPI E_BUSY | IGCGenerator_Connect: port 0 has another generator',
      'IGAPI E_TYPE | IGCGenerator_Connect: wrong # args: should be "IGCGenerator_Connect handle port"',
      'IGAPI E_TYPE | IGCGenerator_PacketSend: packet: IGCGenerator@1 is not an IGCPacket',
      'IGAPI E_TYPE | IGCGenerator_PacketSend: packet: "packet" is not a handle',
      'IGAPI E_TYPE | IGCGenerator_Wait: ns: "soon" is neither a number nor a constant',
      'IGAPI E_TYPE | IGCGenerator_PacketSend: packet: no handle was given; did a wait for a packet time out?',
      'IGAPI E_RANGE | ibkit_responder: lid: expected 1 to 49151, not "70000"',
      'IGAPI E_RANGE | ibkit_responder: no adapter is called "nobody"',
      'IGAPI E_DELETED | IGCGenerator_PacketSend: packet: IGCIBAPacket@2 was deleted',
      'IGAPI E_DELETED | delete_IGCIBAPacket: handle: IGCIBAPacket@2 was deleted',
    ]);
  });

  test('makes, prints and deletes an object of every class', async () => {
    const lines = await printedBy(`
      set arguments [dict create IGCCompliance $a IGCPacketHandlerTcl {a b} IGCCallBackTcl a]
      foreach class {IBAPacket SubnMgmtAttribute PerfMgtAttribute DTAAttribute DCommMgtAttribute} {
        dict set arguments IGC$class 4
      }
      foreach command [info commands new_*] {
        set class [string range $command 4 end]
        set object [$command {*}[expr {[dict exists $arguments $class] ? [dict get $arguments $class] : ""}]]
        set printed [$\{class}_Print $object]
        delete_$class $object
        catch {$\{class}_Print $object} message
        puts "$class [expr {$printed ne ""}] [string match "*$object was deleted" $message]"
      }`);
    const trainer = await import('@ibkit/trainer');
    const unmakeable = /^IGC(Object|Packet|MADAttribute|GeneratorInfo|PacketHandler|CallBack)$/;
    const classes = Object.keys(trainer).filter(
      (name) => /^IGC/.test(name) && !unmakeable.test(name),
    );
    expect(lines.sort()).toEqual(
      [...classes, 'IGCPacketHandlerTcl', 'IGCCallBackTcl'].map((name) => `${name} 1 1`).sort(),
    );
  });

  test('carries every byte, wide numbers, lists, text and files', async () => {
    const folder = scratchPath();
    const lines = await printedByPair(`
      for {set i 0} {$i < 4096} {incr i} {append bytes [binary format c $i]}
      IGCIBAPacket_Init $packet rcWriteOnly true
      IGCPacket_SetPayload $packet $bytes
      IGCPacket_Set $packet RETH_VA [new_IGCVal 0xffffffffffffffff]
      IGCPacket_Set $packet GRH_DGID ff12::1
      send 1
      set arrived [IGCGenerator_PacketReceive $b]
      puts [expr {[IGCPacket_GetPayload $arrived] eq $bytes}]
      puts [format "%llx %llx" [IGCPacket_Get $arrived RETH_VA] [IGCPacket_Get $arrived GRH_DGID]]
      puts "<[IGCGenerator_PacketReceive $b]>"

      set keys [new_IGCPKeyTable]
      IGCPKeyTable_Set $keys P_Keys [list 0xffff 5]
      IGCGenerator_SetSubnMgmtAttribute $a $keys
      puts [lrange [IGCPKeyTable_Get $keys P_Keys] 0 2]

      set name [new_IGCNodeDescription]
      IGCObject_Set $name Description {é 漢 [exit 9] $x "\\{}
      puts [IGCObject_Get $name Description]

      cd {${folder}}
      set buffer [new_IGCBuffer $bytes]
      IGCBuffer_Push $buffer 72 0x0102030405060708ff
      IGCBuffer_WriteFile $buffer é.bin
      IGCBuffer_Clear $buffer
      IGCPacket_AppendBuffer $arrived $buffer
      puts [IGCPacket_Get [IGCPacket_NewPacket $buffer] LRH_PktLen]
      puts [IGCError_Print [new_IGCError [new_IGCError E_FILE gone]]]`);
    expect(lines).toEqual([
      '1',
      'ffffffffffffffff ff120000000000000000000000000001',
      '<>',
      '65535 5 0',
      'é 漢 [exit 9] $x "\\{',
      String((8 + 40 + 12 + 16 + 4096 + 4) / 4),
      'E_FILE: gone',
    ]);
    const bytes = Buffer.from(Array.from({ length: 4096 }, (_, i) => i));
    expect(readFileSync(join(folder, 'é.bin'))).toEqual(
      Buffer.concat([bytes, Buffer.from('0102030405060708ff', 'hex')]),
    );
  });

  test('runs handlers and callbacks in a wait, and they call back in', async () => {
    const lines = await printedByPair(`
      proc psn {packet} {IGCPacket_Get $packet BTH_PSN}
      proc isOdd {packet} {expr {[psn $packet] % 2}}
      proc echo {generator packet} {
        set ::lent $packet
        IGCGenerator_PacketSend $generator $packet
        IGCGenerator_Wait $generator 1000
        if {[psn $packet] == 3} {return $::HANDLER_PASS}
      }
      proc hear {event} {
        puts "echo [psn [IGCGenerator_PacketReceive $::a]], event $event"
        if {[incr ::heard] == 2} {return CB_UNREGISTER}
      }
      set echoing [new_IGCPacketHandlerTcl isOdd [list echo $b]]
      IGCGenerator_RegisterPacketHandler $b $echoing
      IGCGenerator_RegisterCallBack $a [new_IGCCallBackTcl hear]
      IGCPacket_Set $packet BTH_DestQP 7
      send 6
      puts "stored [IGCStatus_Get [IGCGenerator_StatusRead $b] MemoryPackets]"
      attempt {psn $lent}

      delete_IGCPacketHandlerTcl $echoing
      proc fails {packet} {throw MINE "no good"}
      set failing [new_IGCPacketHandlerTcl fails list]
      IGCGenerator_RegisterPacketHandler $b $failing
      attempt {send 1}
      proc fails {packet} {return maybe}
      attempt {send 1}`);
    expect(lines).toEqual([
      'echo 1, event 2',
      'echo 3, event 2',
      'stored 4',
      expect.stringMatching(/^IGAPI E_DELETED .* was deleted$/),
      'MINE | no good',
      `IGAPI E_TYPE | IGCGenerator_Wait: the result of a handler's check: expected a boolean, not "maybe"`,
    ]);
  });

  test('an error that is not caught names its line, and exit gives the status', async () => {
    const path = saved(
      'wrong.tcl',
      'puts before\nset g [new_IGCGenerator]\nIGCGenerator_Connect $g 7\n',
    );
    expect(await ibkit('tcl', path)).toEqual({
      status: 1,
      stdout: 'before\n',
      stderr: `IGCGenerator_Connect: port: 7 is out of range (0 to 0)
    while executing
"IGCGenerator_Connect $g 7"
    (file "${path}" line 3)
`,
    });
    const leaves = `${PRELUDE}
      IGCGenerator_RegisterCallBack $a [new_IGCCallBackTcl {apply {event {exit 5}}}]
      IGCGenerator_AssertTriggerIn $a
      IGCGenerator_Wait $a 1`;
    expect(await ibkit('tcl', saved('exit.tcl', leaves))).toEqual({
      status: 5,
      stdout: '',
      stderr: '',
    });
  });
});

describe.skipIf(!hasTcl())('ibkit tcl', () => {
  const SCRIPT = '# Déjà vu\nputs [list \\\n  é [string length é] $argc {*}$argv]\n';

  test.for([
    ['UTF-8 with a BOM and CRLF', `\ufeff${SCRIPT.replaceAll('\n', '\r\n')}`],
    ['Latin-1', Buffer.from(SCRIPT, 'latin1')],
    ['UTF-16', Buffer.from(`\ufeff${SCRIPT}`, 'utf16le')],
  ])('runs a script in %s, with accents in its name and no locale', ([, content]) => {
    const ran = inEnvironment(
      { PATH: process.env.PATH },
      saved('été 1.tcl', content),
      '--',
      '-ü',
      'a b',
    );
    expect(ran).toEqual({ status: 0, stdout: 'é 1 2 -ü {a b}\n', stderr: '' });
  });

  test.for([['break', 1, 'break, continue or return -code outside any loop or procedure']])(
    'says in one line why it cannot run a script (%#)',
    async ([content, status, message]) => {
      const path = saved('odd.tcl', content);
      expect(await ibkit('tcl', path)).toEqual({
        status,
        stdout: '',
        stderr: `${path}: ${message}\n`,
      });
    },
  );

  test('ends quietly when its output is closed', async () => {
    const child = spawn(process.execPath, [IBKIT, 'tcl', saved('chatty.tcl', 'while 1 {puts x}')]);
    child.stdout.once('data', () => child.stdout.destroy());
    const [complaints, [status]] = await Promise.all([
      child.stderr.toArray(),
      once(child, 'close'),
    ]);
    expect([status, complaints.join()]).toEqual([0, '']);
  });

  const FLOOD = `${PRELUDE}
    IGCGenerator_AutoNegotiate $a
    IGCPacket_SetPRBSPayloadSize $packet 4096
    IGCGenerator_Set $a IG_RepeatSequence 0
    IGCGenerator_TransmitProg $a $packet
    IGCGenerator_TransmitRun $a`;

  /** Signals a capturing run once its script is `waiting`. Gives its status and fatal signal. */
  async function signalled(waiting, send) {
    const folder = scratchPath();
    const script = saved('endless.tcl', `${FLOOD}\nputs ready; flush stdout; ${waiting}`);
    const args = [IBKIT, 'tcl', '--capture', `${folder}/a.pcap`, script];
    const child = spawn(process.execPath, args, { detached: true });
    await once(child.stdout, 'data');
    expect(readdirSync(folder)).toHaveLength(1);
    // Its output closes only once tclsh has gone.
    const [end] = await Promise.all([once(child, 'close'), send(child)]);
    return { folder, end };
  }

  function expectCaptureIn(folder) {
    expect(readdirSync(folder)).toEqual(['a.pcap']);
    expect(readCapture(`${folder}/a.pcap`).length).toBeGreaterThan(0);
  }

  test.skipIf(!existsSync('/proc/self/stat'))(
    'an interrupt ends tclsh too, and finishes the capture',
    async () => {
      const { folder, end } = await signalled('after 600000', async (child) => {
        // A signal that comes just before it blocks on the script is not heard.
        const stat = () => readFileSync(`/proc/${child.pid}/stat`, 'utf8');
        await expect.poll(stat, { timeout: 30_000 }).toMatch(/\) S /);
        child.kill('SIGINT');
      });
      expect(end).toEqual([null, 'SIGINT']);
      expectCaptureIn(folder);
    },
  );

  test('an interrupt in a command finishes the capture', async () => {
    const { folder, end } = await signalled('IGCGenerator_Wait $a 1e14', (child) =>
      child.kill('SIGINT'),
    );
    expect(end).toEqual([null, 'SIGINT']);
    expectCaptureIn(folder);
  });

  test('Ctrl-C, which reaches the whole job, finishes the capture', async () => {
    const { folder, end } = await signalled('after 600000', ({ pid }) =>
      process.kill(-pid, 'SIGINT'),
    );
    // If tclsh is seen to die first, its status is passed on.
    expect([
      [null, 'SIGINT'],
      [130, null],
    ]).toContainEqual(end);
    expectCaptureIn(folder);
  });

  test('another signal takes tclsh along, and the capture has the packets so far', async () => {
    const { folder, end } = await signalled('after 600000', (child) => child.kill('SIGTERM'));
    expect(end).toEqual([null, 'SIGTERM']);
    await expect.poll(() => readdirSync(folder), { timeout: 30_000 }).toEqual(['a.pcap']);
    expectCaptureIn(folder);
  });

  test.skipIf(!existsSync('/dev/full'))('a script cannot hide a full disk', async () => {
    const script = saved('flood.tcl', `${FLOOD}\ncatch {IGCGenerator_Wait $a 3e6}`);
    expect(await ibkit('tcl', '--capture', '/dev/full', script)).toMatchObject({
      status: 2,
      stderr: 'ibkit: cannot write /dev/full: no space left on device\n',
    });
  });

  test.skipIf(!hasTshark())('plugs in where the flags say, and captures', async () => {
    const capture = scratchPath('out.pcap');
    const script = `
      set b [new_IGCGenerator]
      IGCGenerator_Connect $b 1
      foreach each [list $a $b] {IGCGenerator_EnableMADHandling $each}
      IGCGenerator_Wait $a 1e8
      IGCGenerator_GetSubnMgmtAttribute $b [set info [new_IGCPortInfo]]
      IGCGenerator_PacketInit $a $packet
      IGCPacket_Set $packet LRH_DLID [IGCPortInfo_Get $info LID]
      IGCPacket_Set $packet BTH_DestQP 0xabc
      IGCGenerator_PacketSend $a $packet
      puts [IGCPacket_Get [IGCGenerator_PacketReceive $b 1e6] BTH_DestQP]`;
    const flags = '--topology fat-tree:4x2 --plug host-0 --plug leaf-3:2 --sm builtin'.split(' ');
    expect(await printedBy(script, ...flags, '--capture', capture)).toEqual([String(0xabc)]);
    const frames = await tshark(capture, ['infiniband.bth.destqp']);
    expect(frames.filter((frame) => Number(frame['infiniband.bth.destqp']) === 0xabc)).toHaveLength(
      1,
    );
  });
});

test("with no tclsh, it names Debian's package", () => {
  const script = saved('any.tcl', '');
  expect(inEnvironment({ PATH: dirname(script) }, script)).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/^ibkit: cannot find tclsh; .*Debian.* package "tcl"\n$/),
  });
});

test.for([
  [(script) => [`${script}x`], 'any.tclx: no such file or directory'],
  [(script) => [dirname(script)], 'is a directory'],
  [(script) => ['--plug', 'leaf-0', script], '"leaf-0" is a switch'],
  [(script) => ['--capture', script, script], 'the capture would replace the script'],
  [(script) => ['--peer', 'exerciser', '--sm', 'builtin', script], 'needs a host or a switch'],
])('bad usage is one line (%#)', async ([args, message]) => {
  const { status, stderr } = await ibkit('tcl', ...args(saved('any.tcl', '')));
  expect([status, stderr.trim().split('\n')]).toEqual([2, [expect.stringContaining(message)]]);
});
