// Debian's libfabric, and Open MPI over it. Each finds its host's address among the interfaces.
import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasLibfabric, hasOpenMpi, hasTshark, scratchPath, tshark } from '#oracle';
import { buildLoopback } from '../../../tools/bench/src/program-pair.ts';
import { saved } from './cli.ts';
import { FAR, verbsRig } from './verbs-rig.ts';

/** The payloads of a capture's RC packets in hex, joined for each "SLID>DLID". */
async function payloadsOf(capture) {
  const names = ['lrh.slid', 'lrh.dlid', 'bth.opcode'].map((name) => `infiniband.${name}`);
  const payloads = {};
  for (const frame of await tshark(capture, [...names, 'data.data'])) {
    const [slid, dlid, opcode] = names.map((name) => Number(frame[name]));
    const way = `${slid}>${dlid}`;
    if (opcode < 0x20) payloads[way] = (payloads[way] ?? '') + (frame['data.data'] ?? '');
  }
  return payloads;
}

describe.skipIf(!hasLibfabric() || !hasTshark())('libfabric', () => {
  test.for([
    ['verbs', 'msg', 1024],
    ['verbs;ofi_rxm', 'rdm', 262144],
  ])(
    'fi_pingpong on %s, %s, checks data that crossed the fabric',
    async ([provider, type, size]) => {
      const capture = scratchPath('pingpong.pcap');
      const { pair, close, live } = await verbsRig({ capture });
      const command = `fi_pingpong -p ${provider} -e ${type} -I 3 -S ${size} -c`;
      const { client } = await pair(command, `${command} -P PORT 127.0.0.1`);
      expect(client).toMatch(/^\d+k +3 +=3 /m);
      const [near, far] = ['host-0', FAR.host].map((name) => live.subnet.host(name).port.lid);
      close();
      const payloads = await payloadsOf(capture);
      for (const way of [`${near}>${far}`, `${far}>${near}`]) {
        expect(payloads[way].length / 2).toBeGreaterThanOrEqual(3 * size);
      }
    },
  );

  test.skipIf(!hasOpenMpi())("Open MPI's ranks on three hosts get each other's data", async () => {
    const [ring, capture] = [scratchPath('ring'), scratchPath('mpi.pcap')];
    execFileSync('mpicc.openmpi', [join(import.meta.dirname, 'c/mpi-ring.c'), '-o', ring]);
    const { start, close, live } = await verbsRig({ capture });
    const { LD_PRELOAD } = live.environment;
    const onHost = saved(
      'on-host',
      '#!/bin/sh\nSIM_HOST=host-$((OMPI_COMM_WORLD_RANK * 3)) LD_PRELOAD=$RANK_PRELOAD exec "$@"\n',
    );
    chmodSync(onHost, 0o755);
    const settings = {
      pml: 'cm',
      mtl: 'ofi',
      btl: 'self',
      osc: '^ucx',
      mtl_ofi_provider_include: 'verbs;ofi_rxm',
      mpi_yield_when_idle: '1',
      oob_tcp_if_include: 'lo',
      plm_rsh_agent: 'false',
    };
    const output = await start(
      [
        ...'mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none -np 3'.split(' '),
        ...Object.entries(settings).flatMap((setting) => ['--mca', ...setting]),
        ...[onHost, ring],
      ],
      {
        HOME: scratchPath(),
        TMPDIR: scratchPath(),
        // mpirun would listen on every interface.
        LD_PRELOAD: `${LD_PRELOAD} ${buildLoopback(scratchPath())}`,
        RANK_PRELOAD: LD_PRELOAD,
      },
    ).succeeds();
    const lids = [0, 3, 6].map((host) => live.subnet.host(`host-${host}`).port.lid);
    close();

    const payloads = await payloadsOf(capture);
    for (const [rank, lid] of lids.entries()) {
      expect(output).toContain(`rank ${rank}: 0 wrong, sum 6\n`);
      const values = Uint32Array.from({ length: 100_000 }, (_, i) => 0xa0000000 + (rank << 24) + i);
      const sent = payloads[`${lid}>${lids[(rank + 1) % 3]}`];
      expect(sent.includes(Buffer.from(values.buffer).toString('hex'))).toBe(true);
    }
  });
});
