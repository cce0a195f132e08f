// Which attributes each change of a queue pair's state needs, and which it allows (IBA 11.2.5.2).
import type { KeyTable } from '@ibkit/codec';
import type { QueuePairAttributes, QueuePairState } from '../engine/attributes.js';
import type { QueuePairType } from '../work.js';
import { checkPath } from './address-handle.js';
import {
  checkChoice,
  checkFlag,
  checkKnown,
  checkWhole,
  invalid,
  MAX_24_BITS,
  MAX_32_BITS,
} from './errors.js';
import { LIMITS } from './limits.js';
import { checkAccess } from './memory-region.js';
import type { QueuePair } from './queue-pair.js';

/** `ibv_qp_attr` with its mask: what is left out, or `undefined`, stays as it is. */
export type QueuePairChanges = {
  readonly [Name in keyof QueuePairAttributes]?: QueuePairAttributes[Name] | undefined;
} & {
  readonly state?: QueuePairState | undefined;
  /** On the way to `sendQueueDrained`: raise that event once the work that has begun has ended. */
  readonly notifyDrained?: boolean | undefined;
};

type Name = Exclude<keyof QueuePairChanges, 'state'>;
interface Transition {
  readonly needs?: readonly Name[];
  readonly allows?: readonly Name[];
}

const CHANGES: KeyTable<QueuePairChanges> = {
  state: true,
  port: true,
  pKeyIndex: true,
  access: true,
  qKey: true,
  path: true,
  mtu: true,
  remoteQpn: true,
  receivePsn: true,
  sendPsn: true,
  timeout: true,
  retryCount: true,
  rnrRetryCount: true,
  minRnrTimer: true,
  maxOutstandingReads: true,
  maxIncomingReads: true,
  notifyDrained: true,
};

const IDENTITY: Name[] = ['port', 'pKeyIndex', 'access', 'qKey'];
const PEER: Name[] = ['path', 'mtu', 'remoteQpn', 'receivePsn'];
const RESPONDING: Name[] = ['maxIncomingReads', 'minRnrTimer'];
const RETRYING: Name[] = ['timeout', 'retryCount', 'rnrRetryCount', 'maxOutstandingReads'];
const LIVE: Name[] = ['access', 'qKey', 'minRnrTimer'];

/** A type has only some of the attributes, and the rest of a transition's do not apply to it. */
const OF_TYPE: Record<QueuePairType, readonly Name[]> = {
  rc: [
    'port',
    'pKeyIndex',
    'access',
    'sendPsn',
    ...PEER,
    ...RESPONDING,
    ...RETRYING,
    'notifyDrained',
  ],
  uc: ['port', 'pKeyIndex', 'access', 'sendPsn', ...PEER, 'notifyDrained'],
  ud: ['port', 'pKeyIndex', 'qKey', 'sendPsn', 'notifyDrained'],
  rawPacket: ['port', 'notifyDrained'],
};

const ENDS = { reset: {}, error: {} };
const TRANSITIONS: Record<QueuePairState, Partial<Record<QueuePairState, Transition>>> = {
  reset: { reset: {}, init: { needs: IDENTITY } },
  init: {
    init: { allows: IDENTITY },
    readyToReceive: { needs: [...PEER, ...RESPONDING], allows: ['pKeyIndex', 'access', 'qKey'] },
    ...ENDS,
  },
  readyToReceive: { readyToSend: { needs: ['sendPsn', ...RETRYING], allows: LIVE }, ...ENDS },
  readyToSend: {
    readyToSend: { allows: LIVE },
    sendQueueDrained: { allows: ['notifyDrained'] },
    ...ENDS,
  },
  sendQueueDrained: {
    readyToSend: { allows: LIVE },
    sendQueueDrained: { allows: [...IDENTITY, 'path', ...RESPONDING, ...RETRYING] },
    ...ENDS,
  },
  sendQueueError: { readyToSend: { allows: ['access', 'qKey'] }, ...ENDS },
  error: ENDS,
};

const HIGHEST: Partial<Record<Name, number>> = {
  pKeyIndex: LIMITS.pKeys - 1,
  qKey: MAX_32_BITS,
  remoteQpn: MAX_24_BITS,
  // Only the low 24 bits are kept, as in Linux.
  receivePsn: MAX_32_BITS,
  sendPsn: MAX_32_BITS,
  timeout: 31,
  retryCount: 7,
  rnrRetryCount: 7,
  minRnrTimer: 31,
  maxOutstandingReads: LIMITS.outstandingReads,
  maxIncomingReads: LIMITS.outstandingReads,
};
const MTUS = [256, 512, 1024, 2048, 4096];

/** Of these attributes, those that the type has and the transition needs. */
export function neededOf(
  attributes: QueuePairChanges,
  type: QueuePairType,
  from: QueuePairState,
  state: QueuePairState,
): QueuePairChanges {
  const needed: Record<string, unknown> = { state };
  for (const name of TRANSITIONS[from][state]!.needs!) {
    if (OF_TYPE[type].includes(name)) needed[name] = attributes[name];
  }
  return needed;
}

export function checkTransition(
  changes: QueuePairChanges,
  type: QueuePairType,
  from: QueuePairState,
): void {
  checkKnown('modify', changes, CHANGES);
  const to = checkChoice(
    'state',
    changes.state ?? from,
    Object.keys(TRANSITIONS) as QueuePairState[],
  );
  const { needs = [], allows = [] } =
    TRANSITIONS[from][to] ?? invalid(`a queue pair cannot go from ${from} to ${to}`);
  const missing = needs.filter(
    (name) => OF_TYPE[type].includes(name) && changes[name] === undefined,
  );
  if (missing.length > 0) invalid(`${type} from ${from} to ${to} needs ${missing.join(', ')}`);
  for (const name of Object.keys(changes) as (Name | 'state')[]) {
    if (name === 'state' || changes[name] === undefined) continue;
    if (!OF_TYPE[type].includes(name) || !(needs.includes(name) || allows.includes(name)))
      invalid(`${type} from ${from} to ${to} cannot set ${name}`);
  }
}

/** Returns the attributes that are given, in the form that the adapter keeps. */
export function checkValues(
  changes: QueuePairChanges,
  qp: QueuePair,
): Partial<QueuePairAttributes> {
  const { adapter } = qp.domain;
  const values: Record<string, unknown> = {};
  for (const name of Object.keys(changes) as Name[]) {
    const highest = HIGHEST[name];
    if (highest === undefined || changes[name] === undefined) continue;
    const value = checkWhole(name, changes[name] as number, 0, highest);
    values[name] = name.endsWith('Psn') ? value & MAX_24_BITS : value;
  }
  const { mtu, path, access } = changes;
  const port = changes.port === undefined ? qp.homePort : adapter.portNumbered(changes.port);
  if (changes.port !== undefined) values.port = port.number;
  if (mtu !== undefined) values.mtu = checkChoice('mtu', mtu, MTUS);
  if (path !== undefined) values.path = checkPath(path);
  if (access !== undefined) values.access = checkAccess(access);
  checkFlag('notifyDrained', changes.notifyDrained);
  // Linux looks the source GID up for a queue pair, though not for an address handle.
  const gidIndex = path?.global?.gidIndex;
  if (gidIndex && !port.guids[gidIndex]) invalid(`the port has no GID at gidIndex ${gidIndex}`);
  if (changes.maxOutstandingReads === 0 && adapter.formats.alwaysReads)
    values.maxOutstandingReads = 1;
  return values;
}
