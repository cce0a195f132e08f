import { execFileSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { CaptureWriter } from '@ibkit/capture';
import { buildPacket, Opcode } from '@ibkit/packet';
import { expect, test } from 'vitest';
import { hasTshark, sharedFiles, tshark, writeCapture } from '#oracle';
import { IBKIT, ibkit, jsonLines, pipeInto, saved } from './cli.ts';

const SHOWN_BY_TSHARK = {
  'frame.number': (line) => line.index,
  'frame.len': (line) => line.length,
  'infiniband.lrh.slid': (line) => line.lrh?.slid,
  'infiniband.lrh.dlid': (line) => line.lrh?.dlid,
  'infiniband.bth.opcode': (line) => line.bth.opcode,
  'infiniband.bth.destqp': (line) => line.bth.destQp,
  'infiniband.bth.psn': (line) => line.bth.psn,
  'infiniband.reth.va': (line) => (line.reth ?? line.atomicEth)?.virtualAddress,
  'infiniband.mad.mgmtclass': (line) => line.mad?.mgmtClass,
  'infiniband.mad.method': (line) => line.mad?.method,
  'infiniband.mad.attributeid': (line) => line.mad?.attributeId,
  'infiniband.mad.transactionid': (line) => line.mad?.transactionId,
};

test.for(sharedFiles('captures'))(
  '$name: the JSON has the packets that tshark finds, under their frame numbers',
  async ({ name, path }, { skip }) => {
    skip(!path || !hasTshark());
    const [result, frames] = await Promise.all([
      ibkit('decode', path, '--json'),
      tshark(path, [...Object.keys(SHOWN_BY_TSHARK), 'frame.time_epoch', 'frame.protocols']),
    ]);
    // tshark takes some ACKs for TFTP, by their source port.
    const lines = jsonLines(result).filter(
      ({ index }) => !frames[index - 1]['frame.protocols'].includes('tftp'),
    );
    const exact = (value) => (value === undefined ? undefined : BigInt(value));
    const fields = Object.entries(SHOWN_BY_TSHARK);
    const theirs = frames.filter((frame) => frame['infiniband.bth.opcode']);
    const others = frames.filter((frame) => !/infiniband|tftp/.test(frame['frame.protocols']));
    const note = `passed over ${others.length} of its ${frames.length} frames: not InfiniBand or RoCE`;
    expect([result.status, result.stderr]).toEqual([
      0,
      others.length > 0 ? `ibkit: warning: ${path}: ${note}\n` : '',
    ]);
    expect(lines.map((line) => fields.map(([, ours]) => exact(ours(line))))).toEqual(
      theirs.map((frame) => fields.map(([field]) => exact(frame[field]))),
    );
    expect(lines.map(({ time }) => time)).toEqual(theirs.map((frame) => frame['frame.time_epoch']));
    expect(lines.every(({ icrc }) => icrc?.valid !== false)).toBe(!name.includes('icrc-fails'));
  },
);

const payload = new Uint8Array(16).fill(0xa5);
const PACKETS = [
  { lrh: { slid: 1, dlid: 2 }, bth: { opcode: Opcode.rcSendOnly, destQp: 0x40, psn: 7 }, payload },
  {
    lrh: { slid: 2, dlid: 1 },
    bth: { opcode: Opcode.rcAcknowledge, destQp: 0x41, psn: 7 },
    aeth: { syndrome: 0x62, msn: 3 },
  },
  {
    lrh: { slid: 3, dlid: 4 },
    bth: { opcode: Opcode.udSendOnly, destQp: 0x50 },
    deth: { srcQp: 0x40 },
    payload,
    icrc: 1,
  },
].map(buildPacket);
const pieces = [];
const writer = new CaptureWriter((piece) => pieces.push(piece.slice()));
for (const [i, packet] of PACKETS.entries()) writer.write(packet, 1000 * i);
writer.flush();
const bytes = Buffer.concat(pieces);

test('each packet gets a line', async () => {
  expect((await pipeInto(bytes, 'decode')).stdout).toMatchInlineSnapshot(`
    "    1  0.000000000  LID 1 > 2  RC Send Only  QP 0x40  PSN 7  16 bytes
        2  0.000001000  LID 2 > 1  RC Acknowledge  QP 0x41  PSN 7  NAK, remote access error  MSN 3
        3  0.000002000  LID 3 > 4  UD Send Only  QP 0x40 > 0x50  PSN 0  16 bytes  [bad ICRC]
    "
  `);
});

test('--verbose shows each field, and what lies behind a NAK', async () => {
  const { stdout } = await pipeInto(bytes, 'decode', '--verbose', '--qp', '0x41');
  expect(stdout).toMatch(/destQp +0x0*41\b/);
  expect(stdout).toMatch(/msn +3\b/);
  expect(stdout).toContain('The R_Key does not allow this access');
});

test.for([
  [
    ['--lid', 1],
    [1, 2],
  ],
  [
    ['--qp', '0x40'],
    [1, 3],
  ],
  [['--opcode', 17], [2]],
  [['--opcode', 'RC_SEND_ONLY'], [1]],
  [['--bad-crc'], [3]],
  [['--lid', 2, '--qp', 64], [1]],
])('%j keeps those packets', async ([flags, indexes]) => {
  const lines = jsonLines(await pipeInto(bytes, 'decode', '--json', ...flags));
  expect(lines.map(({ index }) => index)).toEqual(indexes);
});

test('standard input and gzip give the same', async () => {
  const plain = await ibkit('decode', saved('plain.pcap', bytes), '--json');
  expect(jsonLines(plain)).toHaveLength(3);
  expect(await pipeInto(bytes, 'decode', '--json')).toEqual(plain);
  expect(await pipeInto(gzipSync(bytes), 'decode', '-', '--json')).toEqual(plain);
});

test.for([
  ['cut.pcap', bytes.subarray(0, -5)],
  ['cut.pcap.gz', gzipSync(bytes, { level: 0 }).subarray(0, -13)],
])('%s gives its whole packets and a warning', async ([name, content]) => {
  const result = await ibkit('decode', saved(name, content), '--json');
  expect([result.status, jsonLines(result).length]).toEqual([0, 2]);
  expect(result.stderr).toMatch(new RegExp(`^ibkit: warning: .*${name}: byte \\d+`));
});

test('a reader that stops early is no failure', () => {
  const long = writeCapture(Array(5000).fill(PACKETS[0]));
  const script = 'set -o pipefail; "$0" "$1" decode "$2" --json 2>&1 | head -1';
  const line = execFileSync('bash', ['-c', script, process.execPath, IBKIT, long]);
  expect(JSON.parse(line).index).toBe(1);
});

test.for([
  [['/nonexistent.pcap'], '', /nonexistent.pcap: no such file/],
  [[], '', /standard input: it is empty/],
  [[], new Uint8Array(100).fill(0xff).fill(0, 3, 4), /not a pcap, pcapng or ERF/],
  [['--as', 'lrh'], bytes, /needs no --as/],
  [['--lid', 70000], bytes, /below 65536/],
  [['--opcode', 'nonsense'], bytes, /a name such as/],
])('%j with unfit input is refused in one line', async ([args, input, message]) => {
  const { status, stdout, stderr } = await pipeInto(input, 'decode', ...args);
  expect([status, stdout, stderr.split('\n').length]).toEqual([2, '', 2]);
  expect(stderr).toMatch(message);
});
