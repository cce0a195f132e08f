import { match } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DUMP } from './decode-log.js';
import { type Contestant, type Row, race, timed } from './measure.js';
import { IBKIT, inFolder } from './processes.js';

const ROUNDS = 31;

/** With no variables, since some, such as NODE_EXTRA_CA_CERTS, slow Node's own start and flatter the ratio. */
function node(args: string[], output: RegExp): Contestant {
  return () =>
    timed(() => match(String(execFileSync(process.execPath, args, { env: {} })), output));
}

function row(work: string, command: Contestant): Row {
  const { ours, peer, ratio } = race(ROUNDS, command, node(['-e', '0'], /^$/));
  const milliseconds = (ns: number): string => `${(ns / 1e6).toFixed(0)} ms`;
  return {
    work,
    ours: milliseconds(ours),
    peer: `\`node -e 0\`: ${milliseconds(peer)}`,
    ratio: `${ratio.toFixed(1)}× the time`,
  };
}

/** From starting the process to its exit. */
export function benchmarkStartUp(): Promise<Row[]> {
  return inFolder(async (folder) => {
    const path = join(folder, 'dump.log');
    writeFileSync(path, DUMP);
    return [
      row('`ibkit decode` of one dump', node([IBKIT, 'decode', path], /IBV_WC_REM_ACCESS_ERR/)),
      row('`ibkit run` with no arguments', node([IBKIT, 'run'], /verified/)),
    ];
  });
}
