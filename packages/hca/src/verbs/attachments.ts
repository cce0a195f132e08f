import { MAX_UNICAST_LID, PERMISSIVE_LID } from '@ibkit/packet';
import { MulticastGroups } from '../engine/multicast.js';
import { checkGid } from './address-handle.js';
import { checkWhole, invalid } from './errors.js';
import type { QueuePair } from './queue-pair.js';

/** Checks that a queue pair and a multicast group can go together, and returns the adapter's groups. */
export function groupsFor(qp: QueuePair, gid: Uint8Array, lid: number): MulticastGroups {
  const { engine } = qp.domain.adapter;
  if (qp.type !== 'ud') invalid('only a ud queue pair can be in a multicast group');
  if (checkGid('a multicast GID', gid)[0] !== 0xff) invalid('a multicast GID starts with ff');
  checkWhole('a multicast LID', lid, MAX_UNICAST_LID + 1, PERMISSIVE_LID - 1);
  engine.groups ??= new MulticastGroups(engine.queuePairs);
  return engine.groups;
}
