import type { Port } from '@ibkit/fabric';
import type { QueuePairAttributes, QueuePairState } from '../engine/attributes.js';
import type { QpContext } from '../engine/qp-context.js';
import { RECORD_SIZE, type Ring } from '../families/ring.js';
import type { Completion, QueuePairType, SendWork } from '../work.js';
import { groupsFor } from './attachments.js';
import { workOf } from './check-requests.js';
import type { CompletionQueue } from './completion-queue.js';
import {
  bringUp,
  type ConnectionOptions,
  connectionAttributes,
  type Endpoint,
} from './connection.js';
import {
  checkKnown,
  checkWhole,
  invalid,
  MAX_24_BITS,
  VerbsError,
  type VerbsErrorCode,
} from './errors.js';
import { explainQueuePair } from './explain-wait.js';
import { Lifetime } from './lifetime.js';
import type { ProtectionDomain } from './protection-domain.js';
import {
  checkOptions,
  type QueuePairCapacity,
  type QueuePairOptions,
} from './queue-pair-options.js';
import type { ReceiveRequest, SendRequest } from './requests.js';
import type { SharedReceiveQueue } from './shared-receive-queue.js';
import { checkTransition, checkValues, type QueuePairChanges } from './transitions.js';
import { wakeWaiters } from './waiting.js';
import type { WorkCompletion } from './work-completion.js';
import { sendShapeOf, WorkQueues } from './work-queues.js';

/** A send queue and a receive queue. Posting writes a WQE into a ring in host memory. */
export class QueuePair {
  /** The domain whose keys it may use. */
  readonly domain: ProtectionDomain;
  /** Its transport service. */
  readonly type: QueuePairType;
  /** Its number, by which packets and completions name it. */
  readonly qpn: number;
  /** What was asked for, with the defaults filled in. */
  readonly capacity: QueuePairCapacity;
  /** Where its send requests complete. */
  readonly sendCq: CompletionQueue;
  /** Where its receive requests complete. */
  readonly receiveCq: CompletionQueue;
  /** The queue that takes the place of its own receive queue, if any. */
  readonly sharedReceiveQueue: SharedReceiveQueue | undefined;
  /** @internal */
  hardware: QpContext;

  readonly #port: Port;
  readonly #psn: number;
  readonly #ownsCq: boolean;
  readonly #lifetime: Lifetime;
  readonly #queues: WorkQueues;
  #attachments = 0;

  /** @internal */
  constructor(domain: ProtectionDomain, options: QueuePairOptions) {
    const { adapter } = domain;
    domain.lifetime.check();
    this.capacity = checkOptions(adapter, options);
    const shared = options.sharedReceiveQueue;
    this.domain = domain;
    this.type = options.type ?? 'rc';
    this.sharedReceiveQueue = shared;
    this.#port = adapter.portNumbered(options.port ?? adapter.port.number);
    this.#psn = checkWhole(
      'psn',
      options.psn ?? adapter.node.fabric.random.below(2 ** 24),
      0,
      MAX_24_BITS,
    );
    const sendShape = sendShapeOf(this);

    const depth = this.capacity.sendDepth + (shared?.depth ?? this.capacity.receiveDepth);
    this.#ownsCq = !options.sendCq;
    this.sendCq = options.sendCq ?? adapter.createCompletionQueue(depth || 1);
    this.receiveCq = options.receiveCq ?? this.sendCq;
    const parents = new Set([domain, this.sendCq, this.receiveCq, shared ?? domain]);
    this.#lifetime = new Lifetime(
      'queue pair',
      [...parents].map(({ lifetime }) => lifetime),
    );
    this.qpn = adapter.engine.freeQpn();
    this.#queues = new WorkQueues(this, sendShape, options);
    this.hardware = this.#queues.start();
    this.sendCq.queuePairs.set(this.qpn, this);
    this.receiveCq.queuePairs.set(this.qpn, this);
  }

  /** An error changes it as the clock runs. */
  get state(): QueuePairState {
    return this.hardware.state;
  }

  /** What its peer needs for `connect`. */
  get endpoint(): Endpoint {
    return { lid: this.homePort.lid, qpn: this.qpn, psn: this.#psn };
  }

  /** The memory of its queues, for posting by hand. With a shared receive queue, `receive` is that one's. */
  get rings(): { readonly send: Ring; readonly receive: Ring } {
    const { sends, receives } = this.#queues;
    return { send: sends.ring.view(), receive: receives.ring.view() };
  }

  /** @internal */
  get homePort(): Port {
    return this.hardware.port ?? this.#port;
  }

  /** Changes its state and attributes, all or none. Going to `reset` drops its work and completions. */
  modify(changes: QueuePairChanges): void {
    this.#lifetime.check();
    checkTransition(changes, this.type, this.state);
    const values = checkValues(changes, this);
    const state = changes.state ?? this.state;
    if (state === 'sendQueueDrained' && this.state === state && this.query().draining)
      throw new VerbsError('EBUSY', 'the send queue has not drained yet');
    wakeWaiters(this.hardware.engine.clock);
    if (state !== 'reset') {
      this.hardware.modify(state, values, changes.notifyDrained);
      return;
    }
    this.#stop();
    this.hardware = this.#queues.start();
  }

  /** Its attributes now. It is `draining` in `sendQueueDrained` until the work that had begun has ended. */
  query(): QueuePairAttributes & { readonly state: QueuePairState; readonly draining: boolean } {
    this.#lifetime.check();
    const { state, attributes, requester, responder } = this.hardware;
    return {
      ...attributes,
      state,
      sendPsn: requester?.psn ?? attributes.sendPsn,
      receivePsn: responder?.psn ?? attributes.receivePsn,
      draining: state === 'sendQueueDrained' && !requester!.isIdle,
    };
  }

  /** Takes this side of an RC or UC connection to `readyToSend`. */
  connect(remote: Endpoint, options: ConnectionOptions = {}): void {
    bringUp(this, connectionAttributes(this, remote, options));
  }

  /** Takes a UD queue pair, which needs a `qKey`, or a raw packet queue pair to `readyToSend`. */
  activate(options: Pick<QueuePairChanges, 'qKey' | 'pKeyIndex'> = {}): void {
    checkKnown('activate', options, { qKey: true, pKeyIndex: true });
    const { qKey, pKeyIndex = 0 } = options;
    if (this.type === 'rc' || this.type === 'uc') invalid(`${this.type} needs a peer: connect it`);
    bringUp(this, { port: this.homePort.number, qKey, pKeyIndex, sendPsn: this.#psn });
  }

  /**
   * Throws `ENOMEM`, as libmlx5 does, if the queue is full, if the request has too many segments or
   * too much inline data, or if the queue pair has left `reset` and not yet reached `readyToSend`.
   */
  postSend(request: SendRequest): void {
    this.#checkSendable('ENOMEM');
    const work = workOf(request, this);
    this.#queues.sends.checkRoom([work]);
    this.#post(request, work);
  }

  /** Posts all of the requests or, if one is refused, none: `ibv_wr_complete`. Too early, it throws `EINVAL`. */
  postSends(requests: readonly SendRequest[]): void {
    this.#checkSendable('EINVAL');
    if (!Array.isArray(requests)) invalid('postSends takes a list of requests');
    const works = requests.map((request) => workOf(request, this));
    this.#queues.sends.checkRoom(works);
    for (const [i, request] of requests.entries()) this.#post(request, works[i]!);
  }

  /** Offers room for one message. Throws `ENOMEM` if the queue is full. */
  postReceive(request: ReceiveRequest): void {
    this.#checkPostable();
    if (this.sharedReceiveQueue) invalid('post to the shared receive queue instead');
    this.#queues.receives.post(request);
    if (this.state === 'error') this.hardware.inbox.flush();
  }

  /** Tells the adapter of send WQEs that were posted by hand, with the family's 8-byte doorbell. */
  ringDoorbell(doorbell: Uint8Array): void {
    this.#lifetime.check();
    if (!(doorbell?.length >= RECORD_SIZE)) invalid(`a doorbell has ${RECORD_SIZE} bytes`);
    this.#ring(doorbell);
  }

  /** Attaches the queue pair to a multicast group. The port must also join the group at the SA. */
  attachMulticast(gid: Uint8Array, lid: number): void {
    this.#lifetime.check();
    if (groupsFor(this, gid, lid).attach(this.qpn, gid, lid)) this.#attachments++;
  }

  /** Undoes `attachMulticast`. */
  detachMulticast(gid: Uint8Array, lid: number): void {
    if (!groupsFor(this, gid, lid).detach(this.qpn, gid, lid)) invalid('it is not in that group');
    this.#attachments--;
  }

  /** Drops its work and completions, and frees any queue made for it. Throws `EBUSY` in a multicast group. */
  destroy(): void {
    if (this.#attachments > 0)
      throw new VerbsError('EBUSY', 'the queue pair is still in a multicast group');
    if (!this.#lifetime.end()) return;
    this.#stop();
    this.#queues.free();
    this.sendCq.queuePairs.delete(this.qpn);
    this.receiveCq.queuePairs.delete(this.qpn);
    if (this.#ownsCq && !this.sendCq.lifetime.isInUse) this.sendCq.destroy();
  }

  /** @internal Frees the WQE that a CQE names. */
  retire(cqe: Completion): Pick<WorkCompletion, 'id' | 'operation'> | undefined {
    if (cqe.isSend) return this.#queues.sends.retire(cqe.tag);
    const id = this.#queues.receives.retire(cqe.tag);
    return id === undefined ? id : { id, operation: cqe.isWrite ? 'receiveWrite' : 'receive' };
  }

  /** @internal */
  summary(): string {
    const { sends, receives } = this.#queues;
    const unsignaled = this.hardware.setup.signalAll ? 0 : sends.unsignaled;
    const counts = { sends: sends.outstanding, unsignaled, receives: receives.outstanding };
    return explainQueuePair(this.domain.adapter.node, this.hardware, counts);
  }

  #post(request: SendRequest, work: SendWork): void {
    this.#ring(this.#queues.sends.post(work, request.id ?? 0));
    if (request.operation === 'bindWindow') request.window.latestKey = work.binding!.key;
  }

  #ring(doorbell: Uint8Array): void {
    this.hardware.sends.doorbell(doorbell);
    wakeWaiters(this.hardware.engine.clock);
  }

  /** IBA C10-25 and C10-29. libmlx5 goes on refusing if an error came before `readyToSend` did. */
  #checkSendable(code: VerbsErrorCode): void {
    this.#checkPostable();
    if (this.hardware.requester) return;
    const reason = `a queue pair takes no sends until it has reached readyToSend; it is in ${this.state}`;
    throw new VerbsError(code, reason);
  }

  #checkPostable(): void {
    this.#lifetime.check();
    if (this.state === 'reset')
      invalid('a queue pair in reset takes no work: connect or modify it');
  }

  #stop(): void {
    this.hardware.destroy();
    this.sendCq.forget(this);
    this.receiveCq.forget(this);
  }
}
