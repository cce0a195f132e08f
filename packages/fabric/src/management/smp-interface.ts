import { ArgumentError } from '@ibkit/codec';
import {
  DirectedSmp,
  MAD_OFFSET,
  MAD_SIZE,
  MadHeader,
  Method,
  MgmtClass,
  RESPONSE_BIT,
  SMP_PACKET_SIZE,
  SmpAttribute,
  writeSmpHeaders,
} from '@ibkit/mad';
import { Bth, LinkNextHeader, Lrh, Opcode, PERMISSIVE_LID } from '@ibkit/packet';
import type { Frame } from '../link/frame.js';
import type { FabricNode } from '../node.js';
import type { Port } from '../port.js';
import { answer } from './agent.js';
import { arrive, depart, type Next } from './directed-route.js';
import { AGENT_LATENCY_NS, Listeners } from './listeners.js';
import { checkMKey } from './m-key.js';

/** Where an SMP came from. To answer it, send from `port` to `lid`. */
export interface SmpSender {
  /** The port that it was for: port 0, on a switch. */
  readonly port: Port;
  /** The permissive LID, if it came by a directed route. */
  readonly lid: number;
}

/** A node's QP 0. It passes directed-route SMPs on, and has the node's agent answer requests. */
export class SmpInterface {
  readonly #node: FabricNode;
  readonly #listeners = new Listeners<(mad: Uint8Array, from: SmpSender) => void>();
  readonly #servers = new Listeners<(mad: Uint8Array, from: SmpSender) => unknown>();
  #psn = 0;

  /** @internal */
  constructor(node: FabricNode) {
    this.#node = node;
  }

  /**
   * Sends a 256-byte SMP from one of the node's ports: port 0, if it is a switch. A directed-route
   * SMP needs no `dlid`, unless its route begins by LID.
   */
  send(port: Port, mad: Uint8Array, dlid: number = PERMISSIVE_LID): void {
    if (mad.length !== MAD_SIZE) throw new ArgumentError(`an SMP has 256 bytes, not ${mad.length}`);
    const frame = this.#node.fabric.allocateFrame(SMP_PACKET_SIZE);
    frame.buffer.set(mad, MAD_OFFSET);
    this.#originate(port, frame, port.endPort.lid, dlid);
  }

  /**
   * Shows `listener` each response that arrives, until the returned function is called. `mad` is
   * valid only for the call.
   */
  listen(listener: (mad: Uint8Array, from: SmpSender) => void): () => void {
    return this.#listeners.add(listener);
  }

  /**
   * Hands `server` what is meant for a subnet manager: traps, and requests for SMInfo. It returns
   * `false` to leave one to the next server. `mad` is valid only for the call.
   */
  serve(server: (mad: Uint8Array, from: SmpSender) => unknown): () => void {
    return this.#servers.add(server);
  }

  /** Takes over a frame that came in on the management lane. */
  receive(port: Port, frame: Frame): void {
    const dlid = Lrh.get.dlid(frame.buffer);
    if (!frame.hasValidIcrc()) {
      port.counters.receiveErrors++;
      frame.release();
    } else if (!isSmp(frame) || (dlid !== PERMISSIVE_LID && !port.endPort.hasLid(dlid))) {
      this.#pass(port, frame, undefined);
    } else {
      frame.crcs = 'pending';
      this.#pass(port, frame, isDirected(frame) ? arrive(frame.buffer, port) : 'local');
    }
  }

  #originate(port: Port, frame: Frame, ownLid: number, dlid: number): void {
    const { hasPower } = this.#node;
    const directed = isDirected(frame);
    const slid = directed ? PERMISSIVE_LID : ownLid;
    writeSmpHeaders({ slid, dlid, psn: this.#psn }, frame.buffer);
    this.#psn = (this.#psn + 1) & 0xffffff;
    frame.crcs = 'pending';
    frame.hops = 0;

    const next = directed
      ? depart(frame.buffer, port)
      : port.endPort.hasLid(dlid)
        ? 'local'
        : 'byLid';
    if (!hasPower) frame.release();
    else if (next === 'local') this.#consumeLater(port, frame);
    else this.#pass(port, frame, next);
  }

  #pass(port: Port, frame: Frame, next: Next): void {
    const { relay } = this.#node;
    if (next === 'local') {
      this.#consume(port, frame);
    } else if (next === 'byLid') {
      // An SMP to the permissive LID is answered by the way it came.
      if (relay && Lrh.get.dlid(frame.buffer) !== PERMISSIVE_LID)
        relay.receive(port.endPort, frame);
      else port.send(frame);
    } else if (next) {
      frame.readRoute();
      frame.isDirected = true;
      next.relay(frame);
    } else {
      port.counters.vl15Dropped++;
      frame.release();
    }
  }

  #consume(port: Port, frame: Frame): void {
    const { buffer } = frame;
    const method = MadHeader.get.method(buffer, MAD_OFFSET);
    if (method & RESPONSE_BIT) {
      for (const listener of this.#listeners.all) listener(madOf(frame), senderOf(port, frame));
    } else if (method === Method.trap) {
      this.#offer(port, frame);
    } else {
      this.#answerLater(port, frame);
      return;
    }
    frame.release();
  }

  #answerLater(port: Port, frame: Frame): void {
    this.#node.fabric.clock.after(AGENT_LATENCY_NS, () => {
      if (!this.#node.hasPower || !this.#answer(port, frame)) frame.release();
    });
  }

  #consumeLater(port: Port, frame: Frame): void {
    port.endPort.reportLoopback(frame);
    this.#node.fabric.clock.after(AGENT_LATENCY_NS, () => this.#consume(port, frame));
  }

  /** Returns whether the frame has gone out again as the response. */
  #answer(port: Port, frame: Frame): boolean {
    const { buffer } = frame;
    const { get } = MadHeader;
    const access = checkMKey(buffer, port.endPort);
    if (access === 'refused') return false;
    if (get.method(buffer, MAD_OFFSET) === Method.trapRepress) {
      this.#node.traps.repress(get.transactionId(buffer, MAD_OFFSET));
      return false;
    }
    const isSmInfo = get.attributeId(buffer, MAD_OFFSET) === SmpAttribute.smInfo;
    if (isSmInfo && this.#offer(port, frame)) return false;

    answer(buffer, port, access === 'trusted');
    if (isDirected(frame)) DirectedSmp.set.returning(buffer, MAD_OFFSET, true);
    const dlid = Lrh.get.dlid(buffer);
    const { endPort } = port;
    this.#originate(port, frame, endPort.hasLid(dlid) ? dlid : endPort.lid, Lrh.get.slid(buffer));
    return true;
  }

  #offer(port: Port, frame: Frame): boolean {
    return this.#servers.all.some(
      (server) => server(madOf(frame), senderOf(port, frame)) !== false,
    );
  }
}

function madOf({ buffer }: Frame): Uint8Array {
  return buffer.subarray(MAD_OFFSET, MAD_OFFSET + MAD_SIZE);
}

function senderOf({ endPort }: Port, { buffer }: Frame): SmpSender {
  return { port: endPort, lid: Lrh.get.slid(buffer) };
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
    Bth.get.transportVersion(buffer, Lrh.size) === 0 &&
    Bth.get.destQp(buffer, Lrh.size) === 0 &&
    (isDirected(frame) || MadHeader.get.mgmtClass(buffer, MAD_OFFSET) === MgmtClass.lidRoutedSmp)
  );
}
