import { ArgumentError, checkKeys, checkRange, type KeyTable } from '@ibkit/codec';
import { MadHeader, MgmtClass } from '@ibkit/mad';
import type { GmpAddress, Port } from '../model.js';
import type { Clock } from '../time/clock.js';
import { HANDLING_KEYS, MadEndpoint } from './mad-endpoint.js';
import { TRANSACTION_ID_AT, TransactionId } from './mad-transactions.js';
import type { MadHandling } from './mad-types.js';

/** How a `MadAgent` works. */
export interface MadAgentOptions extends MadHandling<GmpAddress> {
  /** The queue pair that it sends from. Unless given, that of each MAD's class. */
  readonly qp?: 0 | 1 | undefined;
  /** The clock of its timeouts. The fabric's unless given. */
  readonly clock?: Clock | undefined;
  /**
   * Where the search for its `owner` starts, so that a capture shows what kind of user a request
   * is from. 0x10000 unless given. Agents never get each other's responses, whatever they choose.
   */
  readonly firstOwner?: number | undefined;
}

const OPTIONS: KeyTable<MadAgentOptions> = {
  ...HANDLING_KEYS,
  qp: true,
  clock: true,
  firstOwner: true,
};

/** Clear of the small IDs in MADs that are sent with no agent. */
const FIRST_OWNER = 0x1_0000;

type Sender = GmpAddress & { readonly port: Port };

/** Whether MADs of a management class are SMPs, and so belong to QP 0. */
export function isSmpClass(mgmtClass: number): boolean {
  return mgmtClass === MgmtClass.directedSmp || mgmtClass === MgmtClass.lidRoutedSmp;
}

/**
 * One user of a port's QP 0 and QP 1. As on Linux, the port gives each agent its own high half of
 * the transaction ID and hands it the responses that have that, so agents need not know of each other.
 *
 * @example
 * ```js
 * const agent = new MadAgent(port);
 * MadHeader.set.transactionId(request, 0, agent.nextTransactionId());
 * agent.send(request, { lid: 2 }, { timeoutNs: 1e6, retries: 3, onDone: console.log });
 * ```
 */
export class MadAgent extends MadEndpoint<GmpAddress> {
  /** The port that it is on: port 0, on a switch. */
  readonly port: Port;
  /** The high half of the transaction ID of each request that it sends. */
  readonly owner: number;
  readonly #stops: (() => void)[];
  #transactions = 0;

  constructor(port: Port, options: MadAgentOptions = {}) {
    checkKeys('a MAD agent', options, OPTIONS);
    const { node, endPort } = port;
    const { qp, clock = node.fabric.clock, firstOwner = FIRST_OWNER, ...handling } = options;
    checkRange('qp', qp ?? 0, 0, 1);
    checkRange('firstOwner', firstOwner, 0, 0xffff_ffff);
    const owners = Owners.of(endPort);
    const owner = owners.nextFree(firstOwner);
    const transmit = (mad: Uint8Array, to: GmpAddress): void => {
      const isSmp = qp === undefined ? isSmpClass(MadHeader.get.mgmtClass(mad)) : qp === 0;
      if (isSmp) node.smps.send(endPort, mad, to.lid);
      else node.gmps.send(endPort, mad, to);
    };
    super(clock, { ...handling, transmit, owner });
    this.port = endPort;
    this.owner = owner;
    this.#stops = [owners.add(this), () => this.reset()];
  }

  /** A transaction ID that no other request from the port has. */
  nextTransactionId(): bigint {
    this.#transactions = (this.#transactions + 1) >>> 0;
    return (BigInt(this.owner) << 32n) | BigInt(this.#transactions);
  }

  /** Gives a request a transaction ID of this agent's, for a sender that picks the low half itself. */
  setTransactionId(request: Uint8Array, low: number): void {
    TransactionId.set.owner(request, TRANSACTION_ID_AT, this.owner);
    TransactionId.set.own(request, TRANSACTION_ID_AT, low);
  }

  /**
   * Takes the port's requests of a class, for `onRequest`, until it is closed. Those that `accepts`
   * turns down are left to the next server.
   */
  serve(mgmtClass: number, accepts: (mad: Uint8Array) => boolean = () => true): void {
    if (this.#stops.length === 0) throw new ArgumentError('this MAD agent has been closed');
    const { node } = this.port;
    const server = (mad: Uint8Array, from: Sender): boolean => {
      const isTaken =
        from.port === this.port && MadHeader.get.mgmtClass(mad) === mgmtClass && accepts(mad);
      if (isTaken) this.receive(mad, from);
      return isTaken;
    };
    const isSmp = isSmpClass(mgmtClass);
    this.#stops.push(isSmp ? node.smps.serve(server) : node.gmps.serve(mgmtClass, server));
  }

  /** Leaves the port, and forgets all that is under way. */
  close(): void {
    for (const stop of this.#stops.splice(0)) stop();
  }
}

/** The agents of one port, by their half of a transaction ID. */
class Owners {
  static readonly #ofPorts = new WeakMap<Port, Owners>();
  readonly #agents = new Map<number, MadAgent>();
  /** Where each search goes on from, so that a late response to a closed agent finds no heir. */
  readonly #resumeAt = new Map<number, number>();

  static of(port: Port): Owners {
    if (!Owners.#ofPorts.has(port)) Owners.#ofPorts.set(port, new Owners(port));
    return Owners.#ofPorts.get(port)!;
  }

  private constructor(port: Port) {
    const dispatch = (mad: Uint8Array, from: Sender): void => {
      if (from.port === port)
        this.#agents.get(TransactionId.get.owner(mad, TRANSACTION_ID_AT))?.receive(mad, from);
    };
    port.node.smps.listen(dispatch);
    port.node.gmps.listen(dispatch);
  }

  nextFree(first: number): number {
    let owner = this.#resumeAt.get(first) ?? first;
    while (this.#agents.has(owner)) owner = (owner + 1) >>> 0;
    this.#resumeAt.set(first, (owner + 1) >>> 0);
    return owner;
  }

  /** Returns the function that removes it. */
  add(agent: MadAgent): () => void {
    this.#agents.set(agent.owner, agent);
    return () => this.#agents.delete(agent.owner);
  }
}
