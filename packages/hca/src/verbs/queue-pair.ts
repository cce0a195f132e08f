import type { Port } from '@ibkit/fabric';
import { Fifo } from '../fifo.js';
import type { Segment } from '../memory/keys.js';
import { Mlx5WorkRings } from '../mlx5/adapter-rings.js';
import { Mlx5WorkPoster } from '../mlx5/driver-rings.js';
import { qpGeometry } from '../mlx5/geometry.js';
import { RcQueuePair } from '../rc/queue-pair.js';
import { MAX_MESSAGE_SIZE } from '../work.js';
import type { CompletionQueue, WorkCompletion } from './completion-queue.js';
import { attributesOf, type ConnectionOptions, type Endpoint, MAX_24_BITS } from './connection.js';
import { checkRange, VerbsError } from './errors.js';
import { MemoryRegion } from './memory-region.js';
import type { ProtectionDomain } from './protection-domain.js';

/** The sizes of a queue pair, and where it reports. */
export interface QueuePairOptions {
  /** Unless given, a new one that is deep enough for both queues. */
  readonly sendCq?: CompletionQueue | undefined;
  /** `sendCq` unless given. */
  readonly receiveCq?: CompletionQueue | undefined;
  /** Requests that may be posted and not yet polled: up to 4096, and 64 unless given. */
  readonly sendDepth?: number | undefined;
  readonly receiveDepth?: number | undefined;
  /** In one request's gather or scatter list: up to 30, and 2 unless given. */
  readonly maxSegments?: number | undefined;
  /** The adapter's lowest cabled port unless given. */
  readonly port?: Port | undefined;
  /** The first PSN to send; drawn from the fabric's seed unless given. */
  readonly psn?: number | undefined;
}

/** Room for one incoming SEND. */
export interface ReceiveRequest {
  /** Comes back in the completion; 0 unless given. */
  readonly id?: number | undefined;
  /** This host's memory. */
  readonly local: Segment | readonly Segment[];
}

/** A SEND, an RDMA WRITE or an RDMA READ. */
export interface SendRequest extends ReceiveRequest {
  readonly operation: 'send' | 'write' | 'read';
  /** Where in the peer's memory a WRITE or READ starts. */
  readonly remote?: Pick<Segment, 'address' | 'key'> | undefined;
  /** If false it completes only on error, and is retired by a later request's completion. */
  readonly signaled?: boolean | undefined;
}

interface Posted extends Pick<WorkCompletion, 'id' | 'operation'> {
  readonly index: number;
}

const MAX_DEPTH = 4096;
const MAX_SEGMENTS = 30;

/** One end of a reliable connection. Posting writes a WQE into a ring in registered memory. */
export class QueuePair {
  readonly qpn: number;
  readonly sendCq: CompletionQueue;
  readonly receiveCq: CompletionQueue;

  readonly #port: Port;
  readonly #psn: number;
  readonly #limits: { sendDepth: number; receiveDepth: number; maxSegments: number };
  readonly #ownsCq: boolean;
  readonly #rings: MemoryRegion;
  readonly #poster: Mlx5WorkPoster;
  readonly #hardware: RcQueuePair;
  readonly #sends = new Fifo<Posted>();
  readonly #receives = new Fifo<Posted>();

  /** @internal */
  constructor(domain: ProtectionDomain, options: QueuePairOptions) {
    const { adapter } = domain;
    const { engine, node } = adapter;
    const sendDepth = checkRange('sendDepth', options.sendDepth ?? 64, 0, MAX_DEPTH);
    const receiveDepth = checkRange('receiveDepth', options.receiveDepth ?? 64, 0, MAX_DEPTH);
    const maxSegments = checkRange('maxSegments', options.maxSegments ?? 2, 1, MAX_SEGMENTS);
    this.#limits = { sendDepth, receiveDepth, maxSegments };
    this.#psn = checkRange('psn', options.psn ?? node.fabric.random.below(2 ** 24), 0, MAX_24_BITS);
    this.#port = options.port ?? adapter.port;
    const given = [options.sendCq, options.receiveCq];
    if (this.#port.node !== node || given.some((cq) => cq && cq.adapter !== adapter)) {
      throw new VerbsError("a queue pair's port and completion queues must be its own adapter's");
    }
    this.#ownsCq = !options.sendCq;
    this.sendCq = options.sendCq ?? adapter.createCompletionQueue(sendDepth + receiveDepth || 1);
    this.receiveCq = options.receiveCq ?? this.sendCq;

    const geometry = qpGeometry(sendDepth, receiveDepth, maxSegments);
    this.qpn = engine.freeQpn();
    this.#rings = new MemoryRegion(adapter, new Uint8Array(geometry.size));
    this.#poster = new Mlx5WorkPoster(this.#rings.bytes, geometry, this.qpn);
    this.#hardware = new RcQueuePair({
      engine,
      domain,
      qpn: this.qpn,
      port: this.#port,
      rings: new Mlx5WorkRings(this.#rings.region, geometry, this.qpn),
      sendCompletions: this.sendCq.writer,
      receiveCompletions: this.receiveCq.writer,
    });
    this.sendCq.queuePairs.set(this.qpn, this);
    this.receiveCq.queuePairs.set(this.qpn, this);
  }

  /** After any error completion it is `error`, and all its work completes as `flushed`. */
  get state(): 'init' | 'ready' | 'error' | 'destroyed' {
    return this.#hardware.state;
  }

  /** What its peer needs for `connect`. */
  get endpoint(): Endpoint {
    return { lid: this.#port.lid, qpn: this.qpn, psn: this.#psn };
  }

  /** Makes this side ready to receive from and send to `remote`. */
  connect(remote: Endpoint, options: ConnectionOptions = {}): void {
    if (this.state !== 'init')
      throw new VerbsError(`cannot connect a queue pair that is ${this.state}`);
    this.#hardware.connect(attributesOf(this.endpoint, remote, options));
  }

  postSend({ id = 0, operation, local, remote, signaled = true }: SendRequest): void {
    if (this.state === 'init') throw new VerbsError('connect the queue pair before posting a send');
    if (operation !== 'send' && operation !== 'write' && operation !== 'read') {
      throw new VerbsError(`operation must be send, write or read, not ${operation}`);
    }
    if (operation !== 'send' && !remote)
      throw new VerbsError(`a ${operation} needs a remote address and key`);
    const segments = this.#admit(local, 'sendDepth', this.#sends);
    const index = this.#poster.sendIndex;
    const [remoteAddress, remoteKey] = [remote?.address ?? 0n, remote?.key ?? 0];
    this.#poster.postSend({ index, operation, segments, signaled, remoteAddress, remoteKey });
    this.#sends.push({ index, id, operation });
    this.#hardware.ringSendDoorbell();
  }

  postReceive({ id = 0, local }: ReceiveRequest): void {
    const index = this.#poster.receiveIndex;
    this.#poster.postReceive(this.#admit(local, 'receiveDepth', this.#receives));
    this.#receives.push({ index, id, operation: 'receive' });
    this.#hardware.receivePosted();
  }

  /** Drops its work and its completions, and frees its rings and any queue made for it. */
  destroy(): void {
    if (this.state === 'destroyed') return;
    this.#hardware.destroy();
    this.#rings.deregister();
    this.sendCq.queuePairs.delete(this.qpn);
    this.receiveCq.queuePairs.delete(this.qpn);
    if (this.#ownsCq && this.sendCq.queuePairs.size === 0) this.sendCq.destroy();
  }

  /** @internal Frees the WQE that a CQE names, and the unsignaled ones before it. */
  retire(isReceive: boolean, index: number): Posted | undefined {
    const queue = isReceive ? this.#receives : this.#sends;
    let posted = queue.shift();
    while (posted && posted.index !== index) posted = queue.shift();
    return posted;
  }

  /** Returns the segments to put in the WQE, where a length of 0 would mean 2 GiB. */
  #admit(
    local: ReceiveRequest['local'],
    depth: 'sendDepth' | 'receiveDepth',
    queue: Fifo<Posted>,
  ): Segment[] {
    const limits = this.#limits;
    if (this.state === 'destroyed') throw new VerbsError('the queue pair has been destroyed');
    if (queue.size >= limits[depth]) {
      throw new VerbsError(
        `the queue is full: poll completions, or raise ${depth} above ${limits[depth]}`,
      );
    }
    const given: readonly Segment[] = Array.isArray(local) ? local : [local];
    if (given.length > limits.maxSegments) {
      throw new VerbsError(
        `${given.length} segments are more than maxSegments, ${limits.maxSegments}`,
      );
    }
    return given.filter(({ length }) =>
      checkRange("a segment's length", length, 0, MAX_MESSAGE_SIZE),
    );
  }
}

/** Connects two queue pairs to each other. */
export function connect(a: QueuePair, b: QueuePair, options?: ConnectionOptions): void {
  a.connect(b.endpoint, options);
  b.connect(a.endpoint, options);
}
