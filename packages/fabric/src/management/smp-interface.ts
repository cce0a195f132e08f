import {
  DirectedSmp,
  MAD_OFFSET,
  MAD_SIZE,
  MadHeader,
  MgmtClass,
  RESPONSE_BIT,
  SMP_PACKET_SIZE,
  writeSmpHeaders,
} from '@ibkit/mad';
import { Bth, LinkNextHeader, Lrh, Opcode, PERMISSIVE_LID } from '@ibkit/packet';
import type { Frame } from '../link/frame.js';
import type { FabricNode } from '../node.js';
import type { Port } from '../port.js';
import { answer } from './agent.js';
import { arrive, depart, LOCAL } from './directed-route.js';

/** How long an agent takes over a request, and a node over passing one to itself. */
const AGENT_LATENCY_NS = 500;

/** A node's QP 0. It passes directed-route SMPs on, and has the node's agent answer requests. */
export class SmpInterface {
  readonly #node: FabricNode;
  #listeners: ((mad: Uint8Array) => void)[] = [];
  #psn = 0;

  /** @internal */
  constructor(node: FabricNode) {
    this.#node = node;
  }

  /**
   * Sends a 256-byte SMP from one of the node's ports: port 0, if it is a switch. A directed-route
   * SMP needs no `dlid`.
   */
  send(port: Port, mad: Uint8Array, dlid: number = PERMISSIVE_LID): void {
    if (mad.length !== MAD_SIZE) throw new RangeError(`an SMP has 256 bytes, not ${mad.length}`);
    const frame = this.#node.fabric.allocateFrame(SMP_PACKET_SIZE);
    frame.buffer.set(mad, MAD_OFFSET);
    this.#originate(port, frame, dlid);
  }

  /**
   * Shows `listener` each response that arrives, until the returned function is called. `mad` is
   * valid only for the call.
   */
  listen(listener: (mad: Uint8Array) => void): () => void {
    this.#listeners = [...this.#listeners, listener];
    return () => {
      this.#listeners = this.#listeners.filter((other) => other !== listener);
    };
  }

  /** Takes over a frame that came in on the management lane. */
  receive(port: Port, frame: Frame): void {
    if (!isSmp(frame) || !frame.hasValidIcrc()) {
      port.counters.receiveErrors++;
      frame.release();
    } else if (isDirected(frame)) {
      frame.crcs = 'pending';
      const next = arrive(frame.buffer, port);
      if (next === LOCAL) this.#consume(port, frame);
      else if (next) next.send(frame);
      else frame.release();
    } else {
      const dlid = Lrh.get.dlid(frame.buffer);
      if (dlid === PERMISSIVE_LID || this.#endPort(port).hasLid(dlid)) this.#consume(port, frame);
      else frame.release();
    }
  }

  /** The port that has the address: a switch has one for all. */
  #endPort(port: Port): Port {
    return this.#node.relay ? this.#node.ports[0]! : port;
  }

  #originate(port: Port, frame: Frame, dlid: number): void {
    const directed = isDirected(frame);
    const endPort = this.#endPort(port);
    const slid = directed ? PERMISSIVE_LID : endPort.lid;
    writeSmpHeaders({ slid, dlid, psn: this.#psn }, frame.buffer);
    this.#psn = (this.#psn + 1) & 0xffffff;
    frame.crcs = 'pending';
    frame.hops = 0;

    const { relay, fabric } = this.#node;
    const next = directed ? depart(frame.buffer, port) : endPort.hasLid(dlid) ? LOCAL : endPort;
    if (next === LOCAL) fabric.clock.after(AGENT_LATENCY_NS, () => this.#consume(port, frame));
    else if (!next) frame.release();
    else if (relay && !directed) relay.receive(endPort, frame);
    else next.send(frame);
  }

  #consume(port: Port, frame: Frame): void {
    const { buffer } = frame;
    if (MadHeader.get.method(buffer, MAD_OFFSET) & RESPONSE_BIT) {
      const mad = buffer.subarray(MAD_OFFSET, MAD_OFFSET + MAD_SIZE);
      for (const listener of this.#listeners) listener(mad);
      frame.release();
      return;
    }
    this.#node.fabric.clock.after(AGENT_LATENCY_NS, () => {
      answer(buffer, port);
      if (isDirected(frame)) DirectedSmp.set.returning(buffer, MAD_OFFSET, true);
      this.#originate(port, frame, Lrh.get.slid(buffer));
    });
  }
}

function isDirected({ buffer }: Frame): boolean {
  return MadHeader.get.mgmtClass(buffer, MAD_OFFSET) === MgmtClass.directedSmp;
}

function isSmp(frame: Frame): boolean {
  const { buffer, length } = frame;
  return (
    length === SMP_PACKET_SIZE &&
    Lrh.get.lnh(buffer) === LinkNextHeader.local &&
    Bth.get.opcode(buffer, Lrh.size) === Opcode.udSendOnly &&
    Bth.get.destQp(buffer, Lrh.size) === 0 &&
    (isDirected(frame) || MadHeader.get.mgmtClass(buffer, MAD_OFFSET) === MgmtClass.lidRoutedSmp)
  );
}
