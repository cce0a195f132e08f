import { type Command, Option } from 'commander';
import { bringUp, DEFAULT_TOPOLOGY } from '../subnet.js';
import {
  DEFAULT_WORKLOAD,
  OPERATIONS,
  PATTERNS,
  type Workload,
  workloadOf,
} from '../traffic/options.js';
import { byteCount, path, wholeNumber } from './arguments.js';
import { ExitStatus } from './exit-status.js';
import { toJson, warn } from './output.js';
import { reportOf } from './run-report.js';
import { summarize } from './run-summary.js';

interface Flags {
  topology: string;
  traffic: Workload['pattern'];
  op: Workload['operation'];
  size: number;
  count: number;
  seed: number;
  capture?: string;
  json?: boolean;
}

export function addRunCommand(program: Command): void {
  const { pattern, operation, size, count } = DEFAULT_WORKLOAD;
  program
    .command('run')
    .description('bring a fabric up, run RDMA traffic over it, and report')
    .option(
      '--topology <source>',
      'an ibnetdiscover or ibsim file, or fat-tree:RADIXxLEVELS',
      path,
      DEFAULT_TOPOLOGY,
    )
    .addOption(
      new Option('--traffic <pattern>', 'who sends to whom').choices(PATTERNS).default(pattern),
    )
    .addOption(
      new Option('--op <operation>', 'how data moves').choices(OPERATIONS).default(operation),
    )
    .option('--size <bytes>', 'bytes in a message; 4K and 1M work too', byteCount, size)
    .option('--count <n>', 'messages in each flow', wholeNumber, count)
    .option('--seed <n>', 'the same seed gives the same run', wholeNumber, 1)
    .option('--capture <file>', 'write every packet to a pcap file for Wireshark', path)
    .option('--json', 'print one JSON object instead of the summary')
    .action(run);
}

function run({ topology, traffic: pattern, op, size, count, seed, capture, json }: Flags): void {
  const workload = workloadOf({ pattern, operation: op, size, count });
  const subnet = bringUp({ topology, seed, capture });
  try {
    for (const warning of subnet.warnings) warn(warning);
    const report = reportOf(subnet, seed, workload, subnet.runTraffic(workload));
    subnet.close();
    process.stdout.write(`${json ? toJson(report) : summarize(topology, report)}\n`);
    if (report.traffic.failed + report.traffic.corrupted > 0) process.exitCode = ExitStatus.failure;
  } catch (error) {
    subnet.close({ discardCapture: true });
    throw error;
  }
}
