import { constants } from 'node:os';
import type { Input } from '@ibkit/codec';
import type { QueuePairState } from '@ibkit/hca';
import { CmReject, CmRejectReason } from '@ibkit/mad';
import { type ConnParam, EventResp, EventType } from '../protocol/rdmacm-abi.js';
import type { Mailbox } from '../server/mailbox.js';
import { Refusal } from '../server/session.js';
import { type Address, ipOfHost, isAnyAddress, isLoopback } from './addresses.js';
import { Connection, type ConnectionEvents } from './connection.js';
import type { Host, Incoming, Listener, Path } from './host.js';
import {
  attributesFor,
  offerOf,
  ROOM_IN_REPLY,
  ROOM_IN_REQUEST,
  replyOf,
  requestOf,
  returnPathOf,
  type Suggestion,
  serviceIdOf,
  type Wishes,
} from './parameters.js';

const { EADDRNOTAVAIL, EHOSTUNREACH, EINVAL, EISCONN, ENETUNREACH, ETIMEDOUT } = constants.errno;
const MAX_BACKLOG = 1024;
const ROOM_IN_REJECT = CmReject.size - CmReject.offsetOf('privateData');

export function demand(condition: unknown, errno: number = EINVAL): asserts condition {
  if (!condition) throw new Refusal(errno);
}

/** One process's identifiers, by their handles. */
export class Identifiers extends Map<number, Identifier> {
  lastHandle = 0;
}

/** What Linux keeps for an `rdma_cm_id`. */
export class Identifier implements Listener {
  readonly handle: number;
  source: Address | undefined;
  destination: Address | undefined;
  /** The host that it connects to, once that is known. */
  peer: Host | undefined;
  path: Partial<Path> | undefined;
  eventsTaken = 0;
  typeOfService = 0;
  reusesAddress = false;
  isFamilyOnly = false;
  ackTimeout: number | undefined;

  #stage: 'idle' | 'listening' | 'addressed' | 'routing' | 'routed' | 'connecting' | 'destroyed' =
    'idle';
  #connection: Connection | undefined;
  #backlog = 0;
  /** Those that it has made for requests, and that the program has yet to hear of. */
  readonly #unseen = new Set<Identifier>();
  readonly #psn: number;

  /** `uid` is librdmacm's pointer to it. One that a listener makes has none until it accepts. */
  constructor(
    private readonly all: Identifiers,
    readonly host: Host,
    readonly space: number,
    public mailbox: Mailbox,
    private uid: bigint,
  ) {
    this.handle = ++all.lastHandle;
    this.#psn = host.port.node.fabric.random.below(2 ** 24);
    all.set(this.handle, this);
  }

  get isListening(): boolean {
    return this.#stage === 'listening';
  }

  /** Bound to the wildcard or to loopback, it has no device until it has a destination. */
  get hasDevice(): boolean {
    return Boolean(this.destination ?? (this.source && !isAnyAddress(this.source)));
  }

  setReusesAddress(on: boolean): void {
    demand(on ? !this.isListening : !this.source);
    this.reusesAddress = on;
  }

  setFamilyOnly(on: boolean): void {
    demand(this.#stage === 'idle');
    this.isFamilyOnly = on;
  }

  bind(address: Address): void {
    const { host, space, reusesAddress, isFamilyOnly } = this;
    demand(!this.source);
    demand(host.find(address) === host, EADDRNOTAVAIL);
    const source = { ...address, port: address.port || host.ports.freePort(space) };
    host.ports.check({ space, source, reusesAddress, isFamilyOnly, isListening: false }, this);
    this.source = source;
    host.ports.add(this);
  }

  listen(backlog: number): void {
    demand(this.#stage === 'idle');
    if (!this.source) this.bind({ version: 4, ip: 0n, port: 0 });
    const { space, source, reusesAddress, isFamilyOnly } = this;
    this.host.ports.check({ space, source, reusesAddress, isFamilyOnly, isListening: true }, this);
    this.#backlog = backlog > 0 ? Math.min(backlog, MAX_BACKLOG) : MAX_BACKLOG;
    this.#stage = 'listening';
  }

  resolveAddress(source: Address | undefined, destination: Address): void {
    const { version } = destination;
    demand(this.#stage === 'idle' && (this.source ?? source ?? destination).version === version);
    if (!this.source) this.bind(source ?? { version, ip: 0n, port: 0 });
    const peer = this.host.find(destination);
    // No route leads from a loopback address to another host.
    demand(peer === this.host || !isLoopback(this.source!));
    this.peer = peer;
    if (!peer) {
      this.#report(EventType.addressError, -EHOSTUNREACH);
      return;
    }
    const own = ipOfHost(this.host.index, version);
    this.destination = { ...destination, ip: destination.ip || own };
    const ip = this.source!.ip || (isLoopback(this.destination) ? this.destination.ip : own);
    this.source = { ...this.source!, ip };
    this.#stage = 'addressed';
    this.#report(EventType.addressResolved);
  }

  resolveRoute(timeoutMs: number): void {
    demand(this.#stage === 'addressed');
    const { host } = this;
    this.#stage = 'routing';
    const query = {
      serviceId: serviceIdOf(this.space, this.destination!.port),
      sgid: host.adapter.gid(),
      dgid: this.peer!.adapter.gid(),
      pKey: host.port.pKeys[0] ?? 0,
      qosClass: this.typeOfService,
    };
    host.queryPath(query, timeoutMs, (outcome) => {
      if (this.#stage !== 'routing') return;
      if (typeof outcome === 'string') {
        this.#stage = 'addressed';
        this.#report(EventType.routeError, outcome === 'timedOut' ? -ETIMEDOUT : -ENETUNREACH);
      } else {
        this.#stage = 'routed';
        this.path = outcome;
        this.#report(EventType.routeResolved);
      }
    });
  }

  connect(wishes: Wishes): void {
    demand(this.#stage === 'routed' && wishes.valid && wishes.privateDataLen <= ROOM_IN_REQUEST);
    const { host, space } = this;
    const path = this.path as Path;
    const route = { space, source: this.source!, destination: this.destination!, path };
    const request = requestOf(wishes, host.port, this.#psn, route);
    const pKey = host.port.pKeys[host.port.pKeyIndex(path.pKey)];
    this.#stage = 'connecting';
    this.#connection = new Connection(
      host.agent,
      { lid: path.dlid, sl: path.sl, pKey },
      request,
      this.#events,
      path.packetLifeTime,
    );
  }

  /** With its backlog full it says nothing, and the peer asks again. */
  hear({ request, transactionId, from, local, remote }: Incoming): void {
    if (this.#unseen.size >= this.#backlog) return;
    const child = new Identifier(this.all, this.host, this.space, this.mailbox, 0n);
    child.source = local;
    child.destination = remote;
    child.path = returnPathOf(request);
    child.#stage = 'connecting';
    child.#connection = new Connection(
      this.host.agent,
      from,
      request,
      child.#events,
      child.path.packetLifeTime!,
      transactionId,
    );
    this.#unseen.add(child);
    const open = (): Uint8Array => {
      this.#unseen.delete(child);
      this.eventsTaken++;
      const event = EventType.connectRequest;
      return EventResp.encode({ uid: this.uid, id: child.handle, event, param: offerOf(request) });
    };
    this.mailbox.post({ about: this, open });
  }

  /** Answers a request or, without `wishes`, confirms a reply. */
  accept(uid: bigint, wishes: Wishes): void {
    const connection = this.#connection;
    if (connection?.state === 'replyReceived') {
      connection.confirm();
      return;
    }
    demand(
      connection?.state === 'requestReceived' &&
        wishes.valid &&
        wishes.privateDataLen <= ROOM_IN_REPLY,
    );
    this.uid = uid;
    connection.accept(replyOf(wishes, this.host.port, this.#psn));
  }

  reject(reason: number, privateData: Uint8Array): void {
    const { consumerReject, vendorOptionNotSupported } = CmRejectReason;
    demand(reason === 0 || reason === consumerReject || reason === vendorOptionNotSupported);
    demand(this.#connection?.isForming && privateData.length <= ROOM_IN_REJECT);
    this.#connection.reject(reason || consumerReject, privateData);
  }

  /** The program has seen a packet from the peer, whose RTU may be lost. */
  notifyEstablished(): void {
    demand(this.#connection?.state !== 'established', EISCONN);
    demand(this.#connection?.state === 'replySent');
    this.#connection.establish();
  }

  disconnect(): void {
    demand(this.#connection);
    this.#connection.disconnect();
  }

  attributesFor(state: QueuePairState | undefined): Suggestion {
    const changes = attributesFor(state, this.host.port, this.#psn, this.#connection);
    demand(changes && this.hasDevice);
    return state === 'readyToSend'
      ? { ...changes, timeout: this.ackTimeout ?? changes.timeout }
      : changes;
  }

  /** Its unread events go with it. */
  moveTo(mailbox: Mailbox): void {
    for (const letter of this.mailbox.withdraw(this)) mailbox.post(letter);
    for (const member of [this, ...this.#unseen]) member.mailbox = mailbox;
  }

  destroy(): void {
    this.#stage = 'destroyed';
    this.all.delete(this.handle);
    this.host.ports.remove(this);
    this.mailbox.withdraw(this);
    this.#connection?.abandon();
    for (const child of this.#unseen) child.destroy();
  }

  readonly #events: ConnectionEvents = {
    replied: (reply) => this.#report(EventType.connectResponse, 0, offerOf(reply)),
    established: () => this.#report(EventType.established),
    rejected: (reason, privateData) =>
      this.#report(EventType.rejected, reason, { privateData, privateDataLen: privateData.length }),
    unreachable: () => this.#report(EventType.unreachable, -ETIMEDOUT),
    disconnected: (timedOut) => this.#report(EventType.disconnected, timedOut ? -ETIMEDOUT : 0),
    timewaitEnded: () => this.#report(EventType.timewaitExit),
  };

  #report(event: number, status = 0, param: Input<typeof ConnParam> = {}): void {
    if (this.uid === 0n) return;
    const open = (): Uint8Array => {
      this.eventsTaken++;
      return EventResp.encode({ uid: this.uid, id: this.handle, event, status, param });
    };
    this.mailbox.post({ about: this, open });
  }
}
