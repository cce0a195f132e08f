import { buildRawPacket, parseLinkPacket, parsePacket, parseRoce } from '@ibkit/packet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hex } from '#oracle';
import { anyInput, build, CARRIERS, cooked, ipv6, lrh, payload, vlan } from './generate.ts';

const { local, global, roceV1, roceIpv4, roceIpv6 } = CARRIERS;
const built = (...carriers) => fc.oneof(...carriers.map(anyInput)).map(build);
const raw = fc.oneof(
  fc.record({ lrh, ipv6, payload }),
  fc.record({ lrh, rwh: fc.constant({}), payload }),
);
const native = fc.oneof(built(local, global), raw.map(buildRawPacket));
const roce = built(roceV1, roceIpv4, roceIpv6, { ...roceIpv4, vlan }, { ...roceV1, vlan });
const noise = fc.uint8Array({ maxLength: 120, size: 'max' });

/** Random bytes seldom get past the first header, so most inputs are good packets, damaged. */
function damaged(packets) {
  const value = fc.oneof(fc.nat(255), fc.constantFrom(0, 0xff));
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat(70)), value), { maxLength: 6 });
  const damage = fc.tuple(packets, edits, fc.noBias(fc.nat(300))).map(([bytes, edits, cut]) => {
    for (const [at, value] of edits) bytes[at] = value;
    return bytes.subarray(0, cut);
  });
  return fc.oneof({ arbitrary: damage, weight: 5 }, noise);
}

const framed = (framing) => [
  framing,
  (bytes) => parseRoce(bytes, framing),
  framing === 'ethernet' ? roce : roce.map((frame) => cooked(frame, framing)),
];
const PARSERS = [
  ['native', parsePacket, native],
  ...['ethernet', 'linuxCooked', 'linuxCooked2'].map(framed),
];

test.for([...PARSERS, ['link', parseLinkPacket, fc.uint8Array({ maxLength: 8 })]])(
  '%s: any bytes give a CRC or a located problem, and nothing that lies outside them',
  ([, parse, packets]) => {
    const outcomes = new Set();
    fc.assert(
      fc.property(damaged(packets), (bytes) => {
        const before = bytes.slice();
        const packet = parse(bytes);
        if (!packet) return true;
        const { layers, problem, payload, payloadOffset, icrc, vcrc, lpcrc } = packet;
        outcomes.add(problem?.truncated);
        let end = 0;
        for (const { name, layout, offset } of layers) {
          if (offset < end || !packet[name]) return false;
          end = offset + layout.size;
        }
        // A payload is a window on the input, so no length in a header can make it allocate.
        if (payload && (payload.buffer !== bytes.buffer || payloadOffset < end)) return false;
        if (payload) end = payloadOffset + payload.length;
        const isLocated = problem?.offset >= 0 && problem.offset <= bytes.length;
        return (
          end <= bytes.length &&
          Buffer.compare(before, bytes) === 0 &&
          (problem
            ? isLocated && !/NaN|undefined|-\d/.test(problem.message)
            : !!(icrc ?? vcrc ?? lpcrc))
        );
      }),
      { numRuns: 2000 },
    );
    expect(outcomes).toEqual(new Set([undefined, true, false]));
  },
);

test.for(PARSERS)(
  '%s: a packet cut anywhere is truncated, and keeps its whole headers',
  ([, parse, packets]) => {
    fc.assert(
      fc.property(packets, (bytes) => {
        const whole = parse(bytes).layers;
        const udp = whole.find(({ name }) => name === 'udp');
        const knownAt = udp
          ? udp.offset + 4
          : whole.find(({ name }) => /^[lg]rh$/.test(name)).offset;
        for (let length = 0; length < bytes.length; length++) {
          const packet = parse(bytes.subarray(0, length));
          const kept = whole.filter(({ offset, layout }) => offset + layout.size <= length);
          const isRight =
            length < knownAt
              ? !packet
              : packet.problem.truncated && packet.layers.length === kept.length;
          if (!isRight) return false;
        }
        return true;
      }),
    );
  },
);

test('a frame that is nearly all VLAN tags is read to its end', () => {
  const tags = '8100 0001'.repeat(16_000);
  expect(parseRoce(hex(`${'00'.repeat(12)} ${tags}`))).toBeUndefined();
  const { layers, problem } = parseRoce(hex(`${'00'.repeat(12)} ${tags} 8915`));
  expect([layers.length, problem.message]).toEqual([16_001, 'the GRH has 0 of its 40 bytes']);
});
