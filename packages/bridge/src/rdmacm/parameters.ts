// What a program's wishes become in a REQ or a REP, and what those then mean for its queue pair.
import type { Input, Value } from '@ibkit/codec';
import type { Port } from '@ibkit/fabric';
import type { QueuePairChanges, QueuePairState } from '@ibkit/hca';
import { CmReply, CmRequest, IpCmHeader, mtuBytes } from '@ibkit/mad';
import { ACK_DELAY } from '../device.js';
import type { ConnParam } from '../protocol/rdmacm-abi.js';
import { ackTimeoutOf } from './ack-timeout.js';
import { type Address, ipBytes } from './addresses.js';
import type { Reply, Request } from './cm-mads.js';
import type { Connection } from './connection.js';
import type { Path } from './host.js';

export type Wishes = Value<typeof ConnParam>;

/** Linux's: 4.3 s for each of 16 tries. */
const PATIENCE = { remoteCmResponseTimeout: 20, localCmResponseTimeout: 20, maxCmRetries: 15 };

export const ROOM_IN_REQUEST = CmRequest.size - CmRequest.offsetOf('privateData') - IpCmHeader.size;
export const ROOM_IN_REPLY = CmReply.size - CmReply.offsetOf('privateData');

export const serviceIdOf = (space: number, port: number): bigint => BigInt(space * 2 ** 16 + port);

function sharedFields(wishes: Wishes, port: Port, startingPsn: number) {
  return {
    localCaGuid: port.node.spec.guid,
    localQpn: wishes.qpNum & 0xffffff,
    startingPsn,
    responderResources: wishes.responderResources,
    initiatorDepth: wishes.initiatorDepth,
    endToEndFlowControl: wishes.flowControl !== 0,
    rnrRetryCount: Math.min(wishes.rnrRetryCount, 7),
    srq: wishes.srq !== 0,
  };
}

export interface Route {
  readonly space: number;
  readonly source: Address;
  readonly destination: Address;
  readonly path: Path;
}

export function requestOf(wishes: Wishes, port: Port, psn: number, route: Route): Request {
  const { space, source, destination, path } = route;
  const header = IpCmHeader.encode({
    ipVersion: source.version,
    sourcePort: source.port,
    sourceAddress: ipBytes(source.ip),
    destinationAddress: ipBytes(destination.ip),
  });
  const { flowLabel, trafficClass, hopLimit, sl } = path;
  const request = CmRequest.encode({
    ...sharedFields(wishes, port, psn),
    ...PATIENCE,
    serviceId: serviceIdOf(space, destination.port),
    retryCount: Math.min(wishes.retryCount, 7),
    pKey: path.pKey,
    pathMtu: path.mtu,
    primaryPath: {
      ...{ localLid: path.slid, remoteLid: path.dlid, localGid: path.sgid, remoteGid: path.dgid },
      ...{ flowLabel, trafficClass, hopLimit, sl, packetRate: path.rate, subnetLocal: true },
      localAckTimeout: ackTimeoutOf(ACK_DELAY, path.packetLifeTime),
    },
    privateData: Buffer.concat([header, wishes.privateData.subarray(0, wishes.privateDataLen)]),
  });
  return CmRequest.decode(request);
}

export function replyOf(wishes: Wishes, port: Port, psn: number): Input<typeof CmReply> {
  const privateData = wishes.privateData.subarray(0, wishes.privateDataLen);
  return { ...sharedFields(wishes, port, psn), targetAckDelay: ACK_DELAY, privateData };
}

/** The peer's REQ or REP, as an event shows it: the READs that it may start are ours to serve. */
export function offerOf(message: Request | Reply): Input<typeof ConnParam> {
  const isRequest = 'serviceId' in message;
  const privateData = message.privateData.subarray(isRequest ? IpCmHeader.size : 0);
  return {
    qpNum: message.localQpn,
    privateData,
    privateDataLen: privateData.length,
    srq: Number(message.srq),
    responderResources: message.initiatorDepth,
    initiatorDepth: message.responderResources,
    flowControl: Number(message.endToEndFlowControl),
    retryCount: isRequest ? message.retryCount : 0,
    rnrRetryCount: message.rnrRetryCount,
  };
}

/** The way back, for the side that a request has reached. */
export function returnPathOf({ primaryPath: path, pKey, pathMtu }: Request): Partial<Path> {
  const { flowLabel, trafficClass, hopLimit, sl } = path;
  return {
    ...{ slid: path.remoteLid, dlid: path.localLid, sgid: path.remoteGid, dgid: path.localGid },
    ...{ flowLabel, trafficClass, hopLimit, sl, pKey, mtu: pathMtu, rate: path.packetRate },
    packetLifeTime: Math.max(path.localAckTimeout - 1, 0),
  };
}

/** Changes to a queue pair. `staticRate` is the path's rate, which goes with `path`. */
export type Suggestion = QueuePairChanges & { readonly staticRate?: number };

/**
 * The attributes that take a queue pair to `state`, or `undefined` if they are not known yet. A
 * message's starting PSN is the one that its receiver starts to send with (IBA 12.7.31).
 */
export function attributesFor(
  state: QueuePairState | undefined,
  port: Port,
  psn: number,
  connection: Connection | undefined,
): Suggestion | undefined {
  const theirs = connection?.offer;
  const ours = connection?.isActive ? undefined : connection?.reply;
  const maxIncomingReads = ours?.responderResources ?? theirs?.initiatorDepth ?? 0;
  if (state === 'init') {
    const reads = maxIncomingReads > 0 ? (['remoteRead', 'remoteAtomic'] as const) : [];
    const pKeyIndex = connection ? Math.max(port.pKeyIndex(connection.request.pKey), 0) : 0;
    return {
      state,
      port: port.number,
      pKeyIndex,
      access: connection ? ['remoteWrite', ...reads] : [],
    };
  }
  if (!connection || !theirs || connection.state === 'closed') return undefined;
  const { primaryPath, pathMtu, retryCount } = connection.request;
  const { localLid, remoteLid, sl, packetRate: staticRate } = primaryPath;
  const [slid, dlid] = connection.isActive ? [localLid, remoteLid] : [remoteLid, localLid];
  if (state === 'readyToReceive') {
    const path = { dlid, sl, pathBits: slid & ((1 << port.lmc) - 1) };
    const mtu = mtuBytes(pathMtu);
    return {
      state,
      path,
      staticRate,
      mtu,
      remoteQpn: theirs.localQpn,
      receivePsn: psn,
      maxIncomingReads,
      minRnrTimer: 0,
    };
  }
  if (state !== 'readyToSend') return undefined;
  const maxOutstandingReads = ours?.initiatorDepth ?? theirs.responderResources;
  const { startingPsn: sendPsn, rnrRetryCount } = theirs;
  const timeout = connection.ackTimeout;
  return { state, sendPsn, timeout, retryCount, rnrRetryCount, maxOutstandingReads };
}
