// Creating and querying queue pairs and shared receive queues.
import type { Input } from '@ibkit/codec';
import {
  CompletionQueue,
  ProtectionDomain,
  QueuePair,
  type QueuePairChanges,
  SharedReceiveQueue,
} from '@ibkit/hca';
import { mtuBytes } from '@ibkit/mad';
import { Done } from '../protocol/message.js';
import * as verbs from '../protocol/verbs.js';
import {
  accessFlags,
  QP_STATES,
  QP_TYPES,
  QpAttr,
  QpCap,
  SEND_OPS,
  SrqAttr,
} from '../protocol/verbs-abi.js';
import { type Context, unsupported } from './context.js';
import { ahAttrOf } from './domains.js';
import { inlineRoom } from './inline-room.js';
import type { Entry } from './objects.js';

export function serveQueuePairs(context: Context): void {
  const { adapter, objects } = context;

  context.on(verbs.VerbsCreateQp, (request, tail, calls) => {
    const { cookie, pd, sendCq, recvCq, srq, signalAll, isExtended, sendOps } = request;
    const cap = QpCap.decode(tail);
    const type = QP_TYPES[request.type] ?? unsupported(`a queue pair of type ${request.type}`);
    const possible = SEND_OPS[type]!;
    if (isExtended && sendOps & ~BigInt(possible)) unsupported(`one of send_ops_flags on ${type}`);
    const room = inlineRoom(type, isExtended ? Number(sendOps) : possible, cap.maxSendSge);
    const qp = objects.get(pd, ProtectionDomain).createQueuePair({
      type,
      sendCq: objects.get(sendCq, CompletionQueue),
      receiveCq: objects.get(recvCq, CompletionQueue),
      sharedReceiveQueue: srq ? objects.get(srq, SharedReceiveQueue) : undefined,
      signalAll: signalAll !== 0,
      sendDepth: cap.maxSendWr,
      receiveDepth: cap.maxRecvWr,
      maxSegments: Math.max(cap.maxSendSge, 1),
      maxReceiveSegments: Math.max(cap.maxRecvSge, 1),
      maxInlineData: Math.max(cap.maxInlineData, Math.min(room, adapter.limits.inlineData)),
    });
    calls.send(verbs.VerbsCreated, { handle: objects.add(qp, cookie).handle, number: qp.qpn });
  });
  context.on(verbs.VerbsQueryQp, ({ qp }, _, calls) =>
    calls.send(verbs.VerbsStruct, {}, QpAttr.encode(describe(objects.entry(qp, QueuePair)))),
  );
  context.on(verbs.VerbsMulticast, ({ qp, gid: given, lid, attach }, _, calls) => {
    const entry = objects.entry(qp, QueuePair);
    const gid = Uint8Array.from(given);
    const leave = (): void => entry.object.detachMulticast(gid, lid);
    entry.groups ??= new Map();
    if (attach) {
      entry.object.attachMulticast(gid, lid);
      entry.groups.set(`${gid} ${lid}`, leave);
    } else {
      leave();
      entry.groups.delete(`${gid} ${lid}`);
    }
    calls.send(Done, {});
  });

  context.on(verbs.VerbsCreateSrq, ({ cookie, pd }, tail, calls) => {
    const { maxWr: depth, maxSge: maxSegments } = SrqAttr.decode(tail);
    const srq = objects.get(pd, ProtectionDomain).createSharedReceiveQueue({ depth, maxSegments });
    calls.send(verbs.VerbsCreated, { handle: objects.add(srq, cookie).handle, number: srq.depth });
  });
  context.on(verbs.VerbsLimitSrq, ({ srq, limit }, _, calls) => {
    objects.get(srq, SharedReceiveQueue).limit = limit;
    calls.send(Done, {});
  });
  context.on(verbs.VerbsQuerySrq, ({ srq }, _, calls) => {
    const { depth: maxWr, maxSegments: maxSge, limit } = objects.get(srq, SharedReceiveQueue);
    calls.send(verbs.VerbsStruct, {}, SrqAttr.encode({ maxWr, maxSge, srqLimit: limit }));
  });
}

/** Also the part of it that the connection manager suggests to a program. */
export function qpAttrOf(changes: QueuePairChanges): Input<typeof QpAttr> {
  const { state = 'reset', access = [], port = 0, path, mtu } = changes;
  return {
    qpState: QP_STATES.indexOf(state),
    qpAccessFlags: accessFlags(access),
    pkeyIndex: changes.pKeyIndex ?? 0,
    portNum: port,
    qkey: changes.qKey ?? 0,
    ahAttr: path ? ahAttrOf(path, port) : {},
    pathMtu: mtu ? Math.log2(mtu / mtuBytes(0)) : 0,
    timeout: changes.timeout ?? 0,
    retryCnt: changes.retryCount ?? 0,
    rnrRetry: changes.rnrRetryCount ?? 0,
    rqPsn: changes.receivePsn ?? 0,
    maxRdAtomic: changes.maxOutstandingReads ?? 0,
    minRnrTimer: changes.minRnrTimer ?? 0,
    sqPsn: changes.sendPsn ?? 0,
    maxDestRdAtomic: changes.maxIncomingReads ?? 0,
    destQpNum: changes.remoteQpn ?? 0,
  };
}

function describe({ object: qp, staticRate }: Entry<QueuePair>): Input<typeof QpAttr> {
  const attributes = qp.query();
  const { sendDepth, receiveDepth, maxSegments, maxReceiveSegments, maxInlineData } = qp.capacity;
  const cap = {
    maxSendWr: sendDepth,
    maxRecvWr: receiveDepth,
    maxSendSge: maxSegments,
    maxRecvSge: maxReceiveSegments,
    maxInlineData,
  };
  const curQpState = QP_STATES.indexOf(qp.state);
  const ahAttr = { ...ahAttrOf(attributes.path, attributes.port), staticRate };
  return {
    ...qpAttrOf(attributes),
    ahAttr,
    cap,
    curQpState,
    sqDraining: Number(attributes.draining),
  };
}
