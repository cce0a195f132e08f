import { Random } from '@ibkit/fabric';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rig } from './rig.ts';

const SLOT = 1500;
const request = fc.record({
  operation: fc.constantFrom('send', 'write', 'read'),
  cuts: fc.array(fc.nat(SLOT), { minLength: 1, maxLength: 7 }),
});

test('under loss and slow memory, each request happens once, in order', () => {
  const batches = fc.array(fc.array(request, { maxLength: 8 }), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(batches, fc.nat(), fc.nat(12), fc.boolean(), (batches, seed, lossPercent, slow) => {
      const random = new Random(seed);
      const { fabric, a, b } = rig({
        size: 8 * SLOT,
        queuePair: { psn: 0xfffff0, sendDepth: 8, receiveDepth: 8, maxSegments: 7 },
        connection: { mtu: 256, timeout: 8, maxOutstandingReads: 2 },
        delay: slow ? () => random.below(400) : undefined,
        lose: () => random.below(100) < lossPercent,
      });
      const [near, far] = [a.region.bytes.slice(), b.region.bytes.slice()];
      for (const batch of batches) {
        const lengths = batch.map(({ operation, cuts }, id) => {
          // The pieces of the slot in reverse, so that their order matters.
          const bounds = [0, ...cuts.toSorted((x, y) => x - y)];
          const pieces = bounds
            .slice(1)
            .map((end, i) => [id * SLOT + bounds[i], end - bounds[i]])
            .reverse();
          let at = id * SLOT;
          for (const [start, length] of pieces) {
            if (operation === 'read') near.set(far.subarray(at, at + length), start);
            else far.set(near.subarray(start, start + length), at);
            at += length;
          }
          const remote = b.region.segment(id * SLOT, SLOT);
          if (operation === 'send') b.qp.postReceive({ id, local: remote });
          a.qp.postSend({
            id,
            operation,
            remote,
            local: pieces.map((piece) => a.region.segment(...piece)),
          });
          return bounds.at(-1);
        });
        fabric.clock.run();
        const expected = batch.map(({ operation }, id) => ({
          id,
          operation,
          status: 'success',
          length: lengths[id],
        }));
        const receives = expected.filter(({ operation }) => operation === 'send');
        expect(a.qp.sendCq.poll()).toMatchObject(expected);
        expect(b.qp.receiveCq.poll()).toMatchObject(
          receives.map((sent) => ({ ...sent, operation: 'receive' })),
        );
        expect([Buffer.compare(a.region.bytes, near), Buffer.compare(b.region.bytes, far)]).toEqual(
          [0, 0],
        );
      }
    }),
    { numRuns: 400 },
  );
});
