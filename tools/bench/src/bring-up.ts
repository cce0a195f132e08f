import { ok, strictEqual } from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasIbsim, ibsim } from './ibsim.js';
import type { Row } from './measure.js';
import { type Cost, costOf, costOfRun, describeCost, inFolder, topologyText } from './processes.js';

/** From starting ibsim to the end of `opensm -o`. */
function costOfPeer(file: string): Promise<Cost> {
  return inFolder((cwd) =>
    costOf(async (watch) => {
      const [server, variables] = await ibsim(file, cwd);
      const ended = once(server, 'exit');
      const env = { ...variables, SIM_HOST: 'host-0', OSM_CACHE_DIR: cwd, OSM_TMP_DIR: cwd };
      const log = join(cwd, 'opensm.log');
      const opensm = spawn('/usr/sbin/opensm', ['-o', '-f', log], { cwd, env, stdio: 'ignore' });
      watch(server);
      watch(opensm);
      await once(opensm, 'exit').finally(() => server.kill());
      await ended;
      ok(readFileSync(log, 'utf8').includes('SUBNET UP'));
    }),
  );
}

/** Both read the same file, and bring every link to Active. The round with the median ratio counts. */
export async function benchmarkBringUp(name: string, rounds: number): Promise<Row[]> {
  if (!hasIbsim()) return [];
  return inFolder(async (folder) => {
    const file = join(folder, 'fabric.topo');
    writeFileSync(file, await topologyText(name));
    const results = [];
    while (results.length < rounds) {
      const ours = await costOfRun(['--topology', file, '--traffic', 'none']);
      const peer = await costOfPeer(file);
      results.push({ ours, peer, ratio: peer.seconds / ours.seconds });
    }
    const { ours, peer, ratio } = results.sort((a, b) => a.ratio - b.ratio)[rounds >> 1]!;
    const { topology, subnet } = JSON.parse(ours.stdout);
    strictEqual(subnet.activeLinks, topology.links);
    const memory = (ours.megabytes / peer.megabytes).toFixed(2);
    return [
      {
        work: `Load and bring up \`${name}\` (${topology.hosts} hosts)`,
        ours: describeCost(ours),
        peer: `ibsim and \`opensm -o\`: ${describeCost(peer)}`,
        ratio: `${ratio.toFixed(1)}× as fast, ${memory}× the memory`,
      },
    ];
  });
}
