// The routing's short cuts must not change a route. The hashes are of tables from a routing that had
// none: it picked for every switch on its own, and kept every table whole.
import { createHash } from 'node:crypto';
import { applyFault, Fabric, fatTree } from '@ibkit/fabric';
import { expect, test } from 'vitest';
import { subnet } from './rig.ts';
import { readTable } from './routes.ts';

/** A tree whose leaves are mostly alike, but for one cable in `every`: gone and slow by turns. */
function tree(radix, every) {
  const whole = fatTree(radix, 3, { width: 4, speed: 'FDR' });
  const cables = whole.cables.flatMap((cable, i) => {
    if ((i + 1) % every !== 0) return [cable];
    return (i + 1) % (2 * every) ? [] : [{ ...cable, rate: { width: 1, speed: 'QDR' } }];
  });
  return new Fabric({ ...whole, cables });
}

function hashOfTables({ nodes }) {
  const hash = createHash('sha256');
  const topLid = Math.max(...nodes.map(({ ports }) => ports[0].lid));
  for (const node of nodes) if (node.spec.kind === 'switch') hash.update(readTable(node, topLid));
  return hash.digest('hex').slice(0, 12);
}

test.for([
  [6, Infinity, 0, 'f83bfca3e5af a61499c90cad'],
  [8, 37, 0, 'd2ef3cf037d3 7819b5ffe87c'],
  [6, 29, 2, '9af12a8eef42 aeccfbbe3354'],
])('radix %d, a flaw in every %d cables, LMC %d', ([radix, every, lmc, expected]) => {
  const fabric = tree(radix, every);
  const late = ['host-4', 'host-5', 'host-30'];
  for (const node of late) applyFault(fabric, { kind: 'powerOff', node });
  const { run } = subnet({ lmc }, fabric);
  const atFirst = hashOfTables(fabric);
  for (const node of late) applyFault(fabric, { kind: 'powerOn', node });
  run();
  expect(`${atFirst} ${hashOfTables(fabric)}`).toBe(expected);
});
