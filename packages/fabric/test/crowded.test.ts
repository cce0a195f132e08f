// What is kept once, in fabrics with very many packets or tables, must still come back as it went in.
import { applyFault, Random } from '@ibkit/fabric';
import { SwitchInfo } from '@ibkit/mad';
import { buildPacket, Opcode } from '@ibkit/packet';
import { expect, test } from 'vitest';
import { activate, ask, cabledPair, subnet } from './helpers.ts';

const PACKETS = 30_000;

/** Queues more packets than are left unpacked. Most payloads repeat, and some differ in one byte. */
function flood() {
  const { fabric, a, b } = cabledPair();
  activate(fabric);
  const headers = [
    { bth: { opcode: Opcode.rcSendMiddle } },
    { bth: { opcode: Opcode.rcWriteFirst }, reth: {} },
  ];
  const templates = headers.map((each) =>
    Buffer.from(
      buildPacket({ lrh: {}, ...each, payload: new Uint8Array(4096).fill(7) }).subarray(0, -6),
    ),
  );
  const write = (i, bytes) => {
    const template = templates[i % 2];
    bytes.set(template);
    bytes.set([i >> 8, i & 0xff], 18);
    if (i % 3 === 0) bytes[template.length - 1 - (i % 4096)] = i % 5;
    return template.length;
  };
  const buffers = new Set();
  for (let i = 0; i < PACKETS; i++) {
    const frame = fabric.allocateFrame(templates[i % 2].length + 6);
    write(i, frame.buffer);
    buffers.add(frame.buffer);
    a.send(frame);
  }
  const [expected, intact] = [Buffer.alloc(4224), []];
  b.node.attach({
    receive(_, frame) {
      const length = write(intact.length, expected);
      intact.push(
        frame.length === length + 6 && expected.compare(frame.buffer, 0, length, 0, length) === 0,
      );
      frame.release();
    },
  });
  return { fabric, a, buffers, intact };
}

test('a flood of packets shares buffers, and every byte arrives', () => {
  const { fabric, buffers, intact } = flood();
  fabric.clock.run();
  expect(buffers.size).toBeLessThan(PACKETS - 5000);
  expect([intact.length, intact.indexOf(false)]).toEqual([PACKETS, -1]);
});

test('a link that goes down discards packed packets too', () => {
  const { fabric, a, intact } = flood();
  applyFault(fabric, { kind: 'pullCable', port: a });
  fabric.clock.run();
  expect([intact, fabric.droppedPackets]).toEqual([[], PACKETS]);
});

test('switches whose tables have equal blocks keep them apart as they change', () => {
  const { s, t } = subnet();
  const random = new Random(3);
  const written = new Map();
  const block = (node, number, data?) =>
    ask(node.port(0), [], 'linearForwardingTable', { attributeModifier: number, data }).data;
  ask(s.port(0), [], 'switchInfo', { data: SwitchInfo.encode({ linearFdbTop: 200 }) });
  for (let i = 0; i < 400; i++) {
    const [node, number] = [random.chance(0.5) ? s : t, 1 + random.below(6)];
    const key = `${node.spec.id} ${number}`;
    expect(block(node, number)).toEqual(written.get(key) ?? new Uint8Array(64).fill(255));
    written.set(key, new Uint8Array(64).fill(random.below(3), 60 + random.below(3)));
    expect(block(node, number, written.get(key))).toEqual(written.get(key));
  }
});
