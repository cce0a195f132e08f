import { cpus } from 'node:os';
import { benchmarkDecode } from './decode.js';
import { benchmarkDecodeCapture } from './decode-capture.js';
import { benchmarkHops } from './hops.js';
import { benchmarkModel } from './model.js';

const benchmarks = [
  benchmarkDecode,
  () => benchmarkDecodeCapture(200_000),
  () => benchmarkHops('fat-tree:8x2', 600),
  () => benchmarkHops('fat-tree:16x3', 10),
  () => benchmarkModel(10_000),
];

console.log(`Node ${process.version}, ${cpus()[0]?.model}, ${cpus().length} cores\n`);
console.log('| Work | ibkit | Peer | Ratio |\n|---|---|---|---|');
for (const benchmark of benchmarks) {
  const { work, ours, peer, ratio } = benchmark();
  console.log(`| ${work} | ${ours} | ${peer} | ${ratio} |`);
}
