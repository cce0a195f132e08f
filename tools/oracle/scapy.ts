import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { available } from './programs.ts';
import { hex } from './scratch.ts';

/** Debian's package serves only the system's Python, which need not be the first on the path. */
const PYTHON = '/usr/bin/python3';

export const hasScapy = (): boolean =>
  available(
    existsSync(PYTHON) && spawnSync(PYTHON, ['-c', 'import scapy']).status === 0,
    'python3-scapy',
  );

const PRELUDE = `
import json, sys
from scapy.layers.l2 import *
from scapy.layers.inet import *
from scapy.layers.inet6 import *
from scapy.layers.vxlan import *
from scapy.contrib.erspan import *
from scapy.contrib.geneve import *
from scapy.contrib.roce import *
from scapy.packet import Raw
`;

/**
 * Evaluates a Python expression that gives bytes, once for each of `inputs`, which it sees as `x`.
 * It only builds and reads packets in memory.
 */
export function scapy(expression: string, inputs: unknown[]): Uint8Array[] {
  const program = `${PRELUDE}\nfor x in json.load(sys.stdin): print(bytes(${expression}).hex())`;
  const { status, stdout, stderr } = spawnSync(PYTHON, ['-c', program], {
    input: JSON.stringify(inputs),
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (status !== 0) throw new Error(stderr);
  return stdout.split('\n').slice(0, -1).map(hex);
}
