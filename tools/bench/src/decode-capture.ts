import { strictEqual } from 'node:assert';
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CaptureReader, CaptureWriter } from '@ibkit/capture';
import { bringUp } from '@ibkit/emulator';
import { type Row, race, timed } from './measure.js';

const IBKIT = join(import.meta.dirname, '../../../packages/emulator/bin/ibkit.js');

/** Both programs write JSON for every packet into a pipe, which counts the lines. */
export function benchmarkDecodeCapture(packets: number): Row {
  const work = `\`decode --json\`, ${packets.toLocaleString('en')} packets`;
  if (spawnSync('tshark', ['-v']).error)
    return { work, ours: '', peer: 'tshark is absent', ratio: '' };
  const folder = mkdtempSync(join(tmpdir(), 'ibkit-bench-'));
  const path = join(folder, 'mixed.pcap');
  const seconds = (lines: number, ...command: string[]): number =>
    timed(() => {
      const { stdout } = spawnSync('sh', ['-c', '"$@" | wc -l', 'sh', ...command]);
      strictEqual(Number(stdout), lines);
    }) / 1e9;
  try {
    writeMixedCapture(path, packets);
    const { ours, peer, ratio } = race(
      1,
      () => seconds(packets, process.execPath, IBKIT, 'decode', '--json', path),
      () => seconds(2 * packets, 'tshark', '-n', '-T', 'ek', '-r', path),
    );
    return {
      work,
      ours: `${ours.toFixed(1)} s`,
      peer: `\`tshark -T ek\`: ${peer.toFixed(1)} s`,
      ratio: `${(1 / ratio).toFixed(1)}× as fast`,
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A bring-up, then writes, reads and sends of several sizes, over and over. */
function writeMixedCapture(path: string, packets: number): void {
  const subnet = bringUp({ topology: 'fat-tree:16x2', capture: path });
  for (const operation of ['write', 'read', 'send'] as const) {
    for (const size of [64, 512, 8192]) subnet.runTraffic({ operation, size, count: 8 });
  }
  subnet.close();
  const round: Uint8Array[] = [];
  new CaptureReader(({ bytes }) => round.push(bytes)).push(readFileSync(path));
  rmSync(path);
  const writer = new CaptureWriter((piece) => appendFileSync(path, piece));
  for (let i = 0; i < packets; i++) writer.write(round[i % round.length]!, 1000 * i);
  writer.flush();
}
