import { MAX_UNICAST_LID } from '@ibkit/packet';
import type { ConnectionAttributes } from '../rc/connection.js';
import { checkRange, VerbsError } from './errors.js';

/** What one side of a connection must tell the other. */
export interface Endpoint {
  readonly lid: number;
  readonly qpn: number;
  /** The first PSN that it will send. */
  readonly psn: number;
}

/** Attributes of a connection, in the codes that libibverbs uses. Both sides need the same MTU. */
export interface ConnectionOptions {
  /** In bytes: 256, 512, 1024, 2048 or, unless given, 4096. */
  readonly mtu?: number | undefined;
  /** The service level; 0 unless given. */
  readonly sl?: number | undefined;
  /** An ACK is awaited for 4.096 µs times 2 to this power, or for ever if 0. 18 unless given. */
  readonly timeout?: number | undefined;
  /** Retries after a loss, 0 to 7; 7 unless given. */
  readonly retryCount?: number | undefined;
  /** Retries when the peer has no receive posted: 0 to 6, or 7 for ever. 6 unless given. */
  readonly rnrRetryCount?: number | undefined;
  /** The code of the pause that this side then asks for; 12 (0.64 ms) unless given. */
  readonly minRnrTimer?: number | undefined;
  /** READs that may await their data at once; 16 unless given. */
  readonly maxOutstandingReads?: number | undefined;
}

const MTUS = [256, 512, 1024, 2048, 4096];
export const MAX_24_BITS = 0xffffff;

export function attributesOf(
  local: Endpoint,
  remote: Endpoint,
  options: ConnectionOptions,
): ConnectionAttributes {
  const { mtu = 4096 } = options;
  if (!MTUS.includes(mtu))
    throw new VerbsError(`mtu must be one of ${MTUS.join(', ')}, not ${mtu}`);
  if (local.lid === 0 || remote.lid === 0) {
    throw new VerbsError('a port of this connection has no LID; has a subnet manager reached it?');
  }
  return {
    remoteLid: checkRange('lid', remote.lid, 1, MAX_UNICAST_LID),
    remoteQpn: checkRange('qpn', remote.qpn, 0, MAX_24_BITS),
    sendPsn: local.psn,
    receivePsn: checkRange('psn', remote.psn, 0, MAX_24_BITS),
    mtu,
    sl: checkRange('sl', options.sl ?? 0, 0, 15),
    timeout: checkRange('timeout', options.timeout ?? 18, 0, 31),
    retryCount: checkRange('retryCount', options.retryCount ?? 7, 0, 7),
    rnrRetryCount: checkRange('rnrRetryCount', options.rnrRetryCount ?? 6, 0, 7),
    minRnrTimer: checkRange('minRnrTimer', options.minRnrTimer ?? 12, 0, 31),
    maxOutstandingReads: checkRange(
      'maxOutstandingReads',
      options.maxOutstandingReads ?? 16,
      1,
      255,
    ),
  };
}
