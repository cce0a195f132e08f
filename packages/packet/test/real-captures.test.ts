import { buildPacket, buildRoce, parseRoce, Udp } from '@ibkit/packet';
import { expect, test } from 'vitest';
import { hasTshark, readCapture, sharedFiles, tshark } from '#oracle';
import { Comparison, parse, treesOf } from './tshark-judge.ts';

const captures = sharedFiles('captures');
const isRewritten = (name) => name.includes('rewritten-source-port');

test.for(captures)('$name: tshark reads the same headers', async ({ path }, { skip }) => {
  skip(!path || !hasTshark());
  const trees = await treesOf(path);
  const comparison = new Comparison();
  const ours = [];
  for (const captured of readCapture(path)) {
    const packet = parse(captured);
    if (!packet) continue;
    ours.push(captured.index);
    comparison.add(`frame ${captured.index}`, trees[captured.index - 1], packet);
  }
  expect(comparison.disagreements).toEqual([]);
  const hasBth = (tree) => tree.some(({ name }) => name === 'infiniband.bth');
  expect(ours).toEqual(trees.flatMap((tree, i) => (hasBth(tree) ? [i + 1] : [])));
  expect(comparison.agreed.get('bth infiniband.bth.psn')).toBe(ours.length);
});

test.for(captures)('$name: the CRCs match, and packets rebuild', ({ name, path }, { skip }) => {
  skip(!path);
  const frames = readCapture(path).filter(parse);
  expect(frames).not.toEqual([]);
  for (const captured of frames) {
    const { icrc, vcrc, problem, ...read } = parse(captured);
    const verdict = [icrc.valid, vcrc?.valid, problem];
    expect(verdict).toEqual([!isRewritten(name), read.lrh && true, undefined]);

    for (const [header, ...derived] of DERIVED) {
      for (const field of read[header] ? derived : []) delete read[header][field];
    }
    const rebuilt = read.lrh ? buildPacket(read) : buildRoce(read);
    // Adapters leave anything in the padding, which the CRCs cover.
    const padAt = read.payloadOffset + read.payload.length;
    const differs =
      isRewritten(name) ||
      captured.bytes.subarray(padAt, padAt + (-read.payload.length & 3)).some(Boolean);
    const end = differs ? padAt : rebuilt.length;
    expect(Buffer.from(rebuilt).toString('hex', 0, end)).toBe(
      Buffer.from(captured.bytes).toString('hex', 0, end),
    );
  }
});

/** What the builders must work out for themselves. */
const DERIVED = [
  ['lrh', 'lnh', 'packetLength'],
  ['ethernet', 'etherType'],
  ['grh', 'ipVersion', 'payloadLength', 'nextHeader'],
  ['ipv4', 'version', 'headerLength', 'totalLength', 'protocol', 'checksum'],
  ['udp', 'destinationPort', 'length'],
  ['bth', 'padCount'],
];

test('ICRCs that fail after a rewrite of the source port match with the original port', ({
  skip,
}) => {
  const path = captures.find(({ name }) => isRewritten(name))?.path;
  skip(!path);
  const valid = readCapture(path).map(({ bytes }) => {
    const { offset } = parseRoce(bytes).layers.find(({ name }) => name === 'udp');
    Udp.set.sourcePort(bytes, offset, 0xd0b3);
    return parseRoce(bytes).icrc.valid;
  });
  expect(valid).toEqual(Array(21).fill(true));
});

test('left to itself, tshark takes RoCE from source port 69 for TFTP', async ({ skip }) => {
  const path = captures.find(({ name }) => name.includes('huawei'))?.path;
  skip(!path || !hasTshark());
  const frames = await tshark(path, ['frame.protocols']);
  const mistaken = readCapture(path).filter(({ index }) =>
    frames[index - 1]['frame.protocols'].includes('tftp'),
  );
  // RoCE v2 is known by its destination port alone, and a valid ICRC is no accident.
  expect(mistaken.map((captured) => parse(captured).icrc.valid)).toEqual(Array(37).fill(true));
});
