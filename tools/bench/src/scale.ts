// How cost grows with the job. These rows have no peer but a smaller job.
import { match, strictEqual } from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Fabric, parseTopology } from '@ibkit/fabric';
import { type Row, race, timed } from './measure.js';
import { type Cost, costOfRun, growthRow, inFolder, topologyText } from './processes.js';

export async function* benchmarkGrowth(): AsyncIterable<Row> {
  yield await moreMessages(20_000);
  yield await moreLines('fat-tree:20x3', 'fat-tree:44x3');
  yield await tooManyPorts(50_000);
}

async function moreMessages(count: number): Promise<Row> {
  const run = async (each: number): Promise<Cost> => {
    const cost = await costOfRun(['--size', '8192', '--count', `${each}`]);
    strictEqual(JSON.parse(cost.stdout).traffic.verifiedBytes, 32 * each * 8192);
    return cost;
  };
  const work = `${count} messages of 8 KiB from each of 32 hosts`;
  return growthRow(work, await run(count), await run(count / 10));
}

async function moreLines(small: string, large: string): Promise<Row> {
  const texts = [await topologyText(small), await topologyText(large)] as const;
  const [few, many] = texts.map((text) => text.split('\n').length) as [number, number];
  const load = (text: string) => () => timed(() => new Fabric(parseTopology({ source: '', text })));
  const { ours, peer, ratio } = race(3, load(texts[1]), load(texts[0]));
  return {
    work: `Read and build a topology of ${many} lines`,
    ours: `${(ours / 1e9).toFixed(2)} s`,
    peer: `${few} lines: ${(peer / 1e9).toFixed(2)} s`,
    ratio: `${ratio.toFixed(1)}× the time for ${(many / few).toFixed(1)}× the lines`,
  };
}

function tooManyPorts(ports: number): Promise<Row> {
  return inFolder(async (folder) => {
    const file = join(folder, 'pairs.topo');
    const host = (_: unknown, i: number): string => `Ca 1 "h${i}"\n[1] "h${i ^ 1}"[1]\n`;
    writeFileSync(file, Array.from({ length: ports }, host).join('\n'));
    const [read, made] = [
      await costOfRun(['--topology', file]),
      await costOfRun(['--topology', 'fat-tree:254x3']),
    ];
    match(read.stderr, new RegExp(`needs ${ports} LIDs`));
    match(made.stderr, /needs 4177411 LIDs/);
    return {
      work: 'Refuse more ports than LIDs, with the count',
      ours: `a file of ${ports}: ${read.seconds.toFixed(2)} s; \`fat-tree:254x3\`: ${made.seconds.toFixed(2)} s`,
      peer: 'none',
      ratio: '',
    };
  });
}
