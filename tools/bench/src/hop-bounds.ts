// Two things that a hop in `fat-tree:16x3` cannot do without, each with nothing else around it.
import { ok } from 'node:assert';
import { bareQueue } from './bare-queue.js';
import { type Contestant, type Row, race, timed } from './measure.js';

const LINKS = 3072;
const MTU = 4096;
const PACKETS_PER_MESSAGE = 16;
/** Acknowledgements' hops included. */
const HOPS_PER_PACKET = 6.25;
/** About 32 packets from each of 1,024 hosts are on their way, and as many again lie in buffers. */
const SLOTS = 2 ** 15;

/** Each payload goes into a frame, later out of it, and is then compared and cleared. */
function copying(): Contestant {
  const source = Buffer.alloc(MTU, 1);
  const slots = (): Buffer[] => Array.from({ length: SLOTS }, () => Buffer.alloc(MTU, 1));
  const [frames, buffers] = [slots(), slots()];
  const scattered = (i: number): number => Math.imul(i, 0x9e3779b1) & (SLOTS - 1);
  const copy = (): void => {
    for (let i = 0; i < SLOTS; i++) {
      frames[scattered(i)]!.set(source);
      buffers[scattered(i)]!.set(frames[scattered(i + SLOTS / 2)]!);
      const done = buffers[scattered(i + SLOTS - 1024 * PACKETS_PER_MESSAGE)]!;
      ok(done.compare(source) <= 0);
      done.fill(0);
    }
  };
  return () => timed(copy) / SLOTS / HOPS_PER_PACKET;
}

/** Follows a cycle through 16 MB, about what the ports, lanes and queue pairs take. */
function pointerChase(): Contestant {
  const [lines, stride] = [2 ** 18, 16];
  const next = new Int32Array(lines * stride);
  for (let i = 0; i < lines; i++) next[i * stride] = ((i * 8221 + 1) % lines) * stride;
  const chase = (): void => {
    let at = 0;
    for (let i = 0; i < lines; i++) at = next[at]!;
    ok(at === 0);
  };
  return () => timed(chase) / lines;
}

export function benchmarkHopBounds(): Row[] {
  const parts = {
    "Only the copying and comparing of a hop's share of the payload": copying(),
    'Only one load from memory that waits for the last': pointerChase(),
  };
  return Object.entries(parts).map(([work, part]) => {
    const { ours, peer, ratio } = race(5, part, () => bareQueue(LINKS, 300_000));
    return {
      work,
      ours: `${ours.toFixed(0)} ns`,
      peer: `bare event queue: ${peer.toFixed(0)} ns`,
      ratio: `${ratio.toFixed(1)}× the time`,
    };
  });
}
