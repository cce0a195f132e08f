import type { KeyTable } from '@ibkit/codec';
import type { QueuePairAttributes } from '../engine/attributes.js';
import { mtuOf } from '../engine/port-tables.js';
import type { Access } from '../memory/region.js';
import { checkKnown, checkWhole, invalid, MAX_24_BITS } from './errors.js';
import { LIMITS } from './limits.js';
import type { QueuePair } from './queue-pair.js';
import { checkTransition, checkValues, neededOf, type QueuePairChanges } from './transitions.js';

/** What one side of a connection must tell the other. */
export interface Endpoint {
  /** Its port's LID. */
  readonly lid: number;
  /** Its queue pair's number. */
  readonly qpn: number;
  /** The first PSN that it will send. */
  readonly psn: number;
}

/**
 * Attributes of a connection. Unless given: the port's `mtu`, all remote `access`, `pKeyIndex` 0,
 * `timeout` 18 (1.07 s), `retryCount` 7, `rnrRetryCount` 6, `minRnrTimer` 12, and 16 reads each way.
 */
export interface ConnectionOptions
  extends Pick<
    QueuePairChanges,
    | 'mtu'
    | 'access'
    | 'pKeyIndex'
    | 'timeout'
    | 'retryCount'
    | 'rnrRetryCount'
    | 'minRnrTimer'
    | 'maxOutstandingReads'
    | 'maxIncomingReads'
  > {
  /** The service level; 0 unless given. */
  readonly sl?: number | undefined;
}

const ENDPOINT: KeyTable<Endpoint> = { lid: true, qpn: true, psn: true };
const OPTIONS: KeyTable<ConnectionOptions> = {
  sl: true,
  mtu: true,
  access: true,
  pKeyIndex: true,
  timeout: true,
  retryCount: true,
  rnrRetryCount: true,
  minRnrTimer: true,
  maxOutstandingReads: true,
  maxIncomingReads: true,
};
const REMOTE_ACCESS: readonly Access[] = ['remoteRead', 'remoteWrite', 'remoteAtomic'];

export function connectionAttributes(
  qp: QueuePair,
  remote: Endpoint,
  options: ConnectionOptions,
): Omit<QueuePairAttributes, 'qKey'> {
  const local = qp.endpoint;
  if (qp.type !== 'rc' && qp.type !== 'uc')
    invalid(`a ${qp.type} queue pair has no peer: activate it`);
  checkKnown('connect', options, OPTIONS);
  checkKnown('an endpoint', remote, ENDPOINT);
  if (local.lid === 0 || remote.lid === 0)
    invalid('a port of this connection has no LID; has a subnet manager reached it?');
  return {
    port: qp.homePort.number,
    pKeyIndex: options.pKeyIndex ?? 0,
    access: options.access ?? REMOTE_ACCESS,
    path: { dlid: remote.lid, sl: options.sl },
    mtu: options.mtu ?? mtuOf(qp.homePort),
    remoteQpn: checkWhole("an endpoint's qpn", remote.qpn, 0, MAX_24_BITS),
    receivePsn: remote.psn,
    sendPsn: local.psn,
    timeout: options.timeout ?? 18,
    retryCount: options.retryCount ?? 7,
    rnrRetryCount: options.rnrRetryCount ?? 6,
    minRnrTimer: options.minRnrTimer ?? 12,
    maxOutstandingReads: options.maxOutstandingReads ?? LIMITS.outstandingReads,
    maxIncomingReads: options.maxIncomingReads ?? LIMITS.outstandingReads,
  };
}

function checkUnconnected({ state }: QueuePair): void {
  if (state !== 'reset' && state !== 'init')
    invalid(`the queue pair must be in reset or init, not ${state}`);
}

const STEPS = [
  ['reset', 'init'],
  ['init', 'readyToReceive'],
  ['readyToReceive', 'readyToSend'],
] as const;

/** Takes a queue pair from `reset` or `init` to `readyToSend`, or changes nothing. */
export function bringUp(qp: QueuePair, attributes: QueuePairChanges): void {
  const { type } = qp;
  checkUnconnected(qp);
  checkValues(attributes, qp);
  const steps = STEPS.map(([from, to]) => {
    const changes = neededOf(attributes, type, from, to);
    checkTransition(changes, type, from);
    return changes;
  });
  for (const changes of steps) qp.modify(changes);
}

/** Connects two RC or UC queue pairs to each other. */
export function connect(a: QueuePair, b: QueuePair, options: ConnectionOptions = {}): void {
  checkKnown('connect', options, OPTIONS);
  if (!a?.endpoint || !b?.endpoint) invalid('connect needs two queue pairs');
  if (a.type !== b.type) invalid(`cannot connect ${a.type} to ${b.type}`);
  checkUnconnected(b);
  const both = { ...options, mtu: options.mtu ?? Math.min(mtuOf(a.homePort), mtuOf(b.homePort)) };
  a.connect(b.endpoint, both);
  if (b !== a) b.connect(a.endpoint, both);
}
