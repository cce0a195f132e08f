import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CaptureReader, CaptureWriter } from '@ibkit/capture';
import { bringUp } from '@ibkit/emulator';
import type { Row } from './measure.js';
import {
  type Cost,
  costOfDecode,
  costOfLines,
  describeCost,
  growthRow,
  inFolder,
} from './processes.js';

/** Both programs write JSON for every packet into a pipe, which counts the lines. */
export function benchmarkDecodeCapture(packets: number): Promise<Row[]> {
  const decode = (path: string, count: number): Promise<Cost> => {
    writeMixedCapture(path, count);
    return costOfDecode(count, path);
  };
  return inFolder(async (folder) => {
    const path = join(folder, 'mixed.pcap');
    const tenth = await decode(path, packets / 10);
    const ours = await decode(path, packets);
    const work = `\`decode --json\`, ${packets.toLocaleString('en')} packets`;
    const growth = growthRow(work, ours, tenth);
    if (spawnSync('tshark', ['-v']).error) {
      console.error("Not measured against tshark: it needs Debian's tshark");
      return [growth];
    }
    const tshark = await costOfLines(2 * packets, 'tshark', '-n', '-T', 'ek', '-r', path);
    const peer = `\`tshark -T ek\`: ${describeCost(tshark)}`;
    const ratio = `${(tshark.seconds / ours.seconds).toFixed(1)}× as fast`;
    return [{ work, ours: describeCost(ours), peer, ratio }, growth];
  });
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
