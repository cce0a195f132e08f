// Finds the connections in a capture, and follows their PSNs.
// A connected packet names only the queue pair that it goes to. The one that it comes from shows
// in the answer: a response the other way that carries the PSN of one of its requests.
import { opcodeOf, type Packet } from '@ibkit/packet';
import type { Connection, Flow, Row } from './model.js';
import { PsnSequence } from './psn-sequence.js';

/** With more queue pairs in step than this, the first to ask is taken at once, to save time. */
const MOST_SUSPECTS = 32;
const RESPONSES = new Set(['acknowledge', 'atomicAcknowledge', 'readResponse']);

export class FlowTracker {
  readonly #flows = new Map<string, Flow>();
  /** By source, destination and PSN: the flows that asked with no reverse yet, latest last. */
  readonly #asked = new Map<string, Flow[]>();
  /** For a flow of responses, those that have asked for all that it has answered. */
  readonly #suspects = new Map<Flow, Flow[]>();

  add(row: Row, packet: Packet): void {
    const { bth, deth, icrc, vcrc } = packet;
    const opcode = opcodeOf(packet);
    // Nothing in a packet that was damaged on its link can be trusted.
    if (!bth || !opcode || (vcrc?.valid === false && icrc?.valid === false)) return;
    const { source, destination } = row;
    const flow = this.#flow(source, destination, bth.destQp, deth?.srcQp);
    row.flow = flow;
    // A DC target serves many senders, each with PSNs of its own.
    const isOneSequence = packet.transport === undefined;
    if (deth) {
      pair(flow, this.#flow(destination, source, deth.srcQp, bth.destQp));
    } else if (RESPONSES.has(opcode.operation)) {
      row.isResent =
        isOneSequence && opcode.operation === 'readResponse' && flow.psns.repeatsResponse(bth.psn);
      if (!flow.reverse) this.#answer(flow, bth.psn);
    } else if (opcode.transport !== 'cnp') {
      if (isOneSequence)
        Object.assign(row, flow.psns.request(packet, opcode.operation === 'readRequest'));
      if (flow.reverse || row.isResent) return;
      const key = `${source}>${destination}#${bth.psn}`;
      const asked = this.#asked.get(key);
      if (asked) asked.push(flow);
      else this.#asked.set(key, [flow]);
    }
  }

  /** In the order of their first packets. */
  finish(rows: readonly Row[]): Connection[] {
    this.#pairTheSuspects();
    this.#pairTheOnlyOnes();
    const connections: Connection[] = [];
    for (const row of rows) {
      const { flow } = row;
      if (!flow) continue;
      if (!flow.connection) {
        const from = { address: flow.source, qp: flow.reverse?.destQp };
        const to = { address: flow.destination, qp: flow.destQp };
        flow.connection = { forward: flow, ends: [from, to], rows: [] };
        if (flow.reverse) flow.reverse.connection = flow.connection;
        connections.push(flow.connection);
      }
      flow.connection.rows.push(row);
    }
    return connections;
  }

  #flow(source: string, destination: string, destQp: number, srcQp: number | undefined): Flow {
    const key = `${source}>${destination}#${destQp}#${srcQp}`;
    let flow = this.#flows.get(key);
    if (!flow) {
      const psns = new PsnSequence();
      flow = {
        source,
        destination,
        destQp,
        srcQp,
        psns,
        reverse: undefined,
        connection: undefined,
      };
      this.#flows.set(key, flow);
    }
    return flow;
  }

  /** Where several queue pairs use the same PSNs, each response rules out those that are behind. */
  #answer(flow: Flow, psn: number): void {
    const asked = this.#asked.get(`${flow.destination}>${flow.source}#${psn}`) ?? [];
    while (asked[0]?.reverse) asked.shift();
    const earliest = asked.slice(0, MOST_SUSPECTS + 1);
    const suspects = (this.#suspects.get(flow) ?? earliest).filter(
      (other) => other !== flow && !other.reverse && earliest.includes(other),
    );
    if (suspects.length === 1 || (suspects.length > 1 && earliest.length > MOST_SUSPECTS))
      pair(flow, suspects[0]!);
    else if (suspects.length > 1) this.#suspects.set(flow, suspects);
  }

  /** The least doubtful go first. Where doubt remains, the first to ask was the first answered. */
  #pairTheSuspects(): void {
    for (const [flow, suspects] of [...this.#suspects].sort(
      ([, a], [, b]) => a.length - b.length,
    )) {
      const requester = suspects.find(({ reverse }) => !reverse);
      if (requester && !flow.reverse) pair(flow, requester);
    }
  }

  /** Two addresses with one flow left over each way, as with unreliable connections. */
  #pairTheOnlyOnes(): void {
    const only = new Map<string, Flow | undefined>();
    for (const flow of this.#flows.values()) {
      const key = `${flow.source}>${flow.destination}`;
      if (!flow.reverse) only.set(key, only.has(key) ? undefined : flow);
    }
    for (const flow of only.values()) {
      const reverse = flow && only.get(`${flow.destination}>${flow.source}`);
      if (reverse && reverse !== flow) pair(flow, reverse);
    }
  }
}

function pair(a: Flow, b: Flow): void {
  a.reverse = b;
  b.reverse = a;
}
