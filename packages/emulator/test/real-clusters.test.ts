import { bringUp, loadTopology } from '@ibkit/emulator';
import { parsePacket } from '@ibkit/packet';
import { expect, test } from 'vitest';
import { compareWithTshark, hasTshark, scratchPath, sharedFiles } from '#oracle';
import { ibkit } from './cli.ts';

const distinct = (frames, field, convert = BigInt) =>
  new Set(frames.flatMap((frame) => frame[`infiniband.${field}`] ?? []).map(convert));

/** Sixteen packets carry a message of 64 KiB. */
const OPCODES_PER_MESSAGE = {
  send: { 0: 1, 1: 14, 2: 1, 17: 1 },
  write: { 6: 1, 7: 14, 8: 1, 17: 1 },
  read: { 12: 1, 13: 1, 14: 14, 15: 1 },
};

// tshark is slow, so it judges one operation on each real topology, taking them in turn.
const OPERATIONS = Object.keys(OPCODES_PER_MESSAGE);
const runs = [
  ...OPERATIONS.map((op) => ({ name: 'fat-tree:4x3', path: 'fat-tree:4x3', op, judged: true })),
  ...sharedFiles('topologies').flatMap((file, i) =>
    OPERATIONS.map((op, turn) => ({ ...file, op, judged: turn === i % OPERATIONS.length })),
  ),
];

test.for(runs)(
  '$name: a permutation of $op completes (judged by tshark: $judged)',
  async ({ path, op, judged }, { skip }) => {
    skip(!path);
    const capture = scratchPath('out.pcap');
    const flags = ['--topology', path, '--traffic', 'permutation', '--op', op, '--size', 65536];
    const { status, stdout } = await ibkit('run', ...flags, '--capture', capture, '--json');
    const { subnet, traffic } = JSON.parse(stdout);
    const { nodes, cables } = loadTopology(path);
    const hosts = nodes.filter(
      ({ kind, description }) => kind === 'adapter' && !description.endsWith('Aggregation Node'),
    ).length;
    expect([status, subnet.activeLinks]).toEqual([0, cables.length]);
    expect(traffic).toMatchObject({
      posted: hosts,
      completed: hosts,
      failed: 0,
      verifiedBytes: hosts * 65536,
    });
    expect(traffic).toMatchObject({ retransmits: 0, dropped: 0 });

    if (!judged) return;
    skip(!hasTshark(), 'tshark is absent, so the capture was not judged');
    const { frames, packets, disagreements } = await compareWithTshark(capture);
    expect(disagreements).toEqual([]);
    expect(
      packets
        .map(({ bytes }) => parsePacket(bytes))
        .every(({ icrc, vcrc }) => icrc.valid && vcrc.valid),
    ).toBe(true);

    const data = frames.filter((frame) => !frame['infiniband.mad.method']);
    for (const [opcode, count] of Object.entries(OPCODES_PER_MESSAGE[op])) {
      expect(data.filter((frame) => frame['infiniband.bth.opcode'] === opcode)).toHaveLength(
        count * hosts,
      );
    }
    expect([data.length, distinct(data, 'lrh.slid').size, distinct(data, 'lrh.dlid').size]).toEqual(
      [17 * hosts, hosts, hosts],
    );

    // The subnet manager's own node answers without the wire.
    const responses = frames.filter((frame) => Number(frame['infiniband.mad.method']) === 0x81);
    const guids = distinct(responses, 'nodeinfo.nodeguid');
    const descriptions = distinct(responses, 'nodedescription.nodestring', String);
    expect(nodes.filter(({ guid }) => !guids.has(guid)).length).toBeLessThanOrEqual(1);
    expect(
      nodes.filter(({ description }) => !descriptions.has(description)).length,
    ).toBeLessThanOrEqual(1);
  },
);

test.skipIf(!hasTshark()).for(['send', 'write', 'read'])(
  'tshark takes no payload of a short %s for another protocol',
  async (operation) => {
    const capture = scratchPath('short.pcap');
    const subnet = bringUp({ topology: 'fat-tree:4x2', capture });
    // tshark 4.0 reads past the end of any SEND of up to 12 bytes, to see if it is RPC over RDMA.
    const sizes = [...Array(70).keys(), 4097, 4098, 4099].slice(operation === 'send' ? 13 : 0);
    for (const size of sizes) subnet.runTraffic({ operation, size, count: 4 });
    subnet.close();
    expect((await compareWithTshark(capture)).disagreements).toEqual([]);
  },
);
