import { deepStrictEqual } from 'node:assert';
import { Random } from '@ibkit/fabric';
import { Bth, Lrh } from '@ibkit/packet';
import { decodeBth, decodeLrh } from './hand-written.js';
import { type Row, race, timed } from './measure.js';

const PACKETS = 1024;
const STRIDE = Lrh.size + Bth.size;
const DECODES = 2_000_000;

function randomHeaders(): Uint8Array {
  const random = new Random(1);
  const bytes = Uint8Array.from({ length: PACKETS * STRIDE }, () => random.below(256));
  for (let at = 0; at < bytes.length; at += STRIDE) {
    Object.assign(Lrh.view(bytes, at), { reserved12: 0, reserved32: 0 });
    Object.assign(Bth.view(bytes, at + Lrh.size), { reserved34: 0, reserved65: 0 });
  }
  return bytes;
}

// Two copies of one loop, so that each call site sees one callee. Results are kept, so that the
// compiler cannot leave out making them.
function withCodec(bytes: Uint8Array, results: object[]): void {
  for (let i = 0; i < DECODES; i++) {
    const packet = i % PACKETS;
    results[2 * packet] = Lrh.decode(bytes, packet * STRIDE);
    results[2 * packet + 1] = Bth.decode(bytes, packet * STRIDE + 8);
  }
}

function byHand(bytes: Uint8Array, results: object[]): void {
  for (let i = 0; i < DECODES; i++) {
    const packet = i % PACKETS;
    results[2 * packet] = decodeLrh(bytes, packet * STRIDE);
    results[2 * packet + 1] = decodeBth(bytes, packet * STRIDE + 8);
  }
}

export function benchmarkDecode(): Row {
  const bytes = randomHeaders();
  const [ourResults, peerResults]: [object[], object[]] = [[], []];
  const { ours, peer, ratio } = race(
    21,
    () => timed(() => withCodec(bytes, ourResults)) / DECODES,
    () => timed(() => byHand(bytes, peerResults)) / DECODES,
  );
  deepStrictEqual(ourResults, peerResults);
  return {
    work: 'Decode LRH and BTH',
    ours: `${ours.toFixed(1)} ns`,
    peer: `hand-written shifts: ${peer.toFixed(1)} ns`,
    ratio: `${ratio.toFixed(2)}× the time`,
  };
}
