// Creating, changing and querying queue pairs and shared receive queues.
import type { Input, Value } from '@ibkit/codec';
import {
  CompletionQueue,
  ProtectionDomain,
  QueuePair,
  type QueuePairChanges,
  type QueuePairState,
  SharedReceiveQueue,
  VerbsError,
} from '@ibkit/hca';
import { mtuBytes } from '@ibkit/mad';
import { Done } from '../protocol/message.js';
import {
  accessFlags,
  accessOf,
  QP_STATES,
  QP_TYPES,
  QpAttr,
  QpCap,
  QpMask,
  SrqAttr,
} from './abi.js';
import { type Context, unsupported } from './context.js';
import { ahAttrOf, pathOf } from './domains.js';
import * as verbs from './messages.js';

const KNOWN_BITS = Object.values(QpMask).reduce<number>((bits, bit) => bits | bit, 0);
/** The smallest WQE has this much room. Hardware grants it unasked, and programs rely on that. */
const LEAST_INLINE_BYTES = 28;

export function serveQueuePairs(context: Context): void {
  const { objects } = context;

  context.on(verbs.VerbsCreateQp, (request, tail, calls) => {
    const { cookie, pd, type, sendCq, recvCq, srq, signalAll } = request;
    const cap = QpCap.decode(tail);
    const qp = objects.get(pd, ProtectionDomain).createQueuePair({
      type: QP_TYPES[type] ?? unsupported(`a queue pair of type ${type}`),
      sendCq: objects.get(sendCq, CompletionQueue),
      receiveCq: objects.get(recvCq, CompletionQueue),
      sharedReceiveQueue: srq ? objects.get(srq, SharedReceiveQueue) : undefined,
      signalAll: signalAll !== 0,
      sendDepth: cap.maxSendWr,
      receiveDepth: cap.maxRecvWr,
      maxSegments: Math.max(cap.maxSendSge, srq ? 0 : cap.maxRecvSge, 1),
      maxInlineData: Math.max(cap.maxInlineData, LEAST_INLINE_BYTES),
    });
    calls.send(verbs.VerbsCreated, { handle: objects.add(qp, cookie).handle, number: qp.qpn });
  });
  context.on(verbs.VerbsModifyQp, ({ qp: handle, mask }, tail, calls) => {
    const qp = objects.get(handle, QueuePair);
    const attr = QpAttr.decode(tail);
    if (mask & QpMask.currentState && stateOf(attr.curQpState) !== qp.state) {
      throw new VerbsError('EINVAL', `the queue pair is in ${qp.state}`);
    }
    qp.modify(changesOf(attr, mask));
    calls.send(Done, {});
  });
  context.on(verbs.VerbsQueryQp, ({ qp }, _, calls) =>
    calls.send(verbs.VerbsStruct, {}, QpAttr.encode(describe(objects.get(qp, QueuePair)))),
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

/** The adapter refuses a code that has no name. */
const stateOf = (code: number): QueuePairState => QP_STATES[code] ?? (`${code}` as QueuePairState);

function changesOf(attr: Value<typeof QpAttr>, mask: number): QueuePairChanges {
  if (mask & ~KNOWN_BITS) unsupported('an alternate path, a rate limit or a change of capacity');
  const all: Record<Exclude<keyof typeof QpMask, 'currentState'>, unknown> & QueuePairChanges = {
    state: stateOf(attr.qpState),
    notifyDrained: attr.enSqdAsyncNotify !== 0,
    access: accessOf(attr.qpAccessFlags),
    pKeyIndex: attr.pkeyIndex,
    port: attr.portNum,
    qKey: attr.qkey,
    path: pathOf(attr.ahAttr),
    mtu: attr.pathMtu < 16 ? mtuBytes(attr.pathMtu) : 0,
    timeout: attr.timeout,
    retryCount: attr.retryCnt,
    rnrRetryCount: attr.rnrRetry,
    receivePsn: attr.rqPsn,
    maxOutstandingReads: attr.maxRdAtomic,
    minRnrTimer: attr.minRnrTimer,
    sendPsn: attr.sqPsn,
    maxIncomingReads: attr.maxDestRdAtomic,
    remoteQpn: attr.destQpNum,
  };
  const isGiven = ([name]: [string, unknown]): number => mask & QpMask[name as keyof typeof QpMask];
  return Object.fromEntries(Object.entries(all).filter(isGiven));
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

function describe(qp: QueuePair): Input<typeof QpAttr> {
  const attributes = qp.query();
  const { sendDepth, receiveDepth, maxSegments, maxInlineData } = qp.capacity;
  const cap = {
    maxSendWr: sendDepth,
    maxRecvWr: receiveDepth,
    maxSendSge: maxSegments,
    maxRecvSge: qp.sharedReceiveQueue ? 0 : maxSegments,
    maxInlineData,
  };
  const curQpState = QP_STATES.indexOf(qp.state);
  return { ...qpAttrOf(attributes), cap, curQpState, sqDraining: Number(attributes.draining) };
}
