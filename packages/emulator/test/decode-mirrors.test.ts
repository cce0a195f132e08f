// Captures as mirrors, snap lengths and Mellanox adapters make them.
import { readFileSync } from 'node:fs';
import { buildPacket, buildRoce, Opcode } from '@ibkit/packet';
import { expect, test } from 'vitest';
import { editcap, hasTshark, hex, sharedFiles, sharedPath, tshark, writeCapture } from '#oracle';
import { ibkit, jsonLines, pipeInto } from './cli.ts';

const write = {
  bth: { opcode: Opcode.rcWriteOnly, destQp: 0x41, psn: 7 },
  reth: { dmaLength: 4096 },
  payload: new Uint8Array(4096),
};
const ack = { bth: { opcode: Opcode.rcAcknowledge, psn: 7 } };
const lrh = { slid: 1, dlid: 2 };

test.for([
  ['infiniband', 'pcap'],
  ['infiniband', 'pcapng'],
  ['ethernet', 'pcap'],
  ['ethernet', 'pcapng'],
])('%s in %s has its true sizes after editcap -s 128', async ([linkType, format], { skip }) => {
  skip(!hasTshark());
  const packets = [write, ack].map((it) =>
    linkType === 'ethernet' ? buildRoce(it) : buildPacket({ lrh, ...it }),
  );
  const whole = writeCapture(packets, linkType);
  const path = editcap(whole, '-F', format, '-s', 128);
  const [before, after] = await Promise.all([ibkit('decode', whole), ibkit('decode', path)]);
  expect(before.stdout).toContain('4096 bytes');
  expect([after.status, after.stdout]).toEqual([0, before.stdout]);
  expect(after.stderr).toMatch(
    /^[^\n]*kept only the first 1\d\d bytes of 1 of its 2 packets[^\n]*\n$/,
  );
});

test('an ERF record that is shorter than its wire length is no fault', async () => {
  const packet = buildPacket({ lrh, ...write });
  // Type 21, a record of 16 + 128 bytes, and 4,138 bytes on the wire.
  const header = hex('00000000 01000000 15 04 0090 0000 102a');
  const records = Buffer.concat([header, packet.subarray(0, 128)]);
  const [line] = jsonLines(await pipeInto(records, 'decode', '--json'));
  expect(line).toMatchObject({ length: 4138, cutAt: 128, payloadLength: 4096 });
  expect(line.problem).toBeUndefined();
});

test('frames of a link type that is not read are not called other traffic', async ({ skip }) => {
  skip(!hasTshark());
  const path = editcap(writeCapture([buildRoce(ack)], 'ethernet'), '-F', 'pcapng', '-T', 'ppp');
  expect((await ibkit('decode', path)).stderr).toMatch(/^[^\n]*1 of its 1 frames: .*link type\n$/);
});

test('a filter is not ignored for a packet in hex', async () => {
  const text = Buffer.from(buildPacket({ lrh, ...ack })).toString('hex');
  const { status, stderr } = await pipeInto(text, 'decode', '--qp', 9);
  expect([status, stderr]).toEqual([2, expect.stringContaining('cannot be filtered')]);
});

test.for([[], ['--json'], ['--verbose'], ['--bad-crc']])(
  'frames that are passed over are counted with %j',
  async (flags) => {
    const other = new Uint8Array(60);
    const path = writeCapture([other, buildRoce(ack), other], 'ethernet');
    const { status, stderr } = await ibkit('decode', path, ...flags);
    expect(status).toBe(0);
    expect(stderr).toContain('passed over 2 of its 3 frames: not InfiniBand or RoCE');
  },
);

test('frames that were cut before their UDP port are not called other traffic', async ({
  skip,
}) => {
  skip(!hasTshark());
  const { stderr } = await ibkit(
    'decode',
    editcap(writeCapture([buildRoce(ack)], 'ethernet'), '-s', 34),
  );
  expect(stderr).toMatch(/^[^\n]*passed over 1 of its 1 frames: the capture kept too few[^\n]*\n$/);
});

test.for([
  ['rawip', 'pcap', { ipv4: {} }],
  ['rawip', 'pcapng', { ipv6: {} }],
  ['rawip4', 'pcap', { ipv4: {} }],
  ['rawip6', 'pcap', { ipv6: {} }],
])('reads the link type %s in %s', async ([type, format, network], { skip }) => {
  skip(!hasTshark());
  const whole = writeCapture([buildRoce({ ...network, ...write }).subarray(14)], 'rawIp');
  const lines = jsonLines(
    await ibkit('decode', editcap(whole, '-F', format, '-T', type), '--json'),
  );
  expect(lines).toMatchObject([{ bth: { psn: 7 }, payloadLength: 4096, icrc: { valid: true } }]);
});

test.for(sharedFiles('reports', /^roce-.*pcap$/))(
  '$name has the inner packets that tshark finds',
  async ({ path }, { skip }) => {
    skip(!path || !hasTshark());
    const lines = jsonLines(await ibkit('decode', path, '--json'));
    const theirs = await tshark(path, ['infiniband.bth.psn']);
    expect(lines.map(({ bth, icrc }) => [String(bth.psn), icrc.valid])).toEqual(
      theirs.map((frame) => [frame['infiniband.bth.psn'], true]),
    );
    expect(lines[0].ipv4.destinationText).toBe('198.51.100.2');
  },
);

test('a DC write and its ACK have their true fields, and nothing of RD', async ({ skip }) => {
  const path = sharedPath('data/reports/dc-write-only.pcap');
  skip(!path);
  const [brief, ...others] = await Promise.all(
    [[], ['--json'], ['-v']].map((flags) => ibkit('decode', path, ...flags)),
  );
  expect(brief.stdout).toMatch(/DC Write Only .* 8 at 0x7fb235d09a00 key 0x53829 {2}8 bytes\n/);
  expect(brief.stdout).toMatch(/DC Acknowledge .* ACK, no credit count {2}MSN 0\n/);
  for (const { stdout } of others) expect(stdout).not.toMatch(/\brd[A-Z]|\bRD\b|deth/);
});

test("mlxreg's table is read without its addresses", async ({ skip }) => {
  const path = sharedPath('cases/ptys-mlxreg.txt');
  skip(!path);
  const lines = jsonLines(await pipeInto(readFileSync(path), 'decode', '--as', 'immDt', '--json'));
  expect(lines).toHaveLength(16);
  expect([0, 1, 4].map((i) => lines[i].fields.data)).toEqual([0x10001, 0, 0x3f003f]);
});
