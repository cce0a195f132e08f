import type { Device, FabricNode, Frame, Port } from '@ibkit/fabric';
import {
  Bth,
  CRC_SIZE,
  DEFAULT_P_KEY,
  describeOpcode,
  LinkNextHeader,
  Lrh,
  Opcode,
} from '@ibkit/packet';
import type { HostMemory } from '../memory/host-memory.js';
import { KeyTable } from '../memory/keys.js';
import { EXTENDED_HEADER_AT, type Incoming } from '../rc/packets.js';
import type { RcQueuePair } from '../rc/queue-pair.js';
import type { AdapterCounters } from './counters.js';
import { Serial } from './serial.js';
import { Transmitter } from './transmitter.js';

/** QPs 0 and 1 belong to management, and adapters keep more low numbers for themselves. */
const FIRST_QPN = 0x40;
/** The next is the multicast QP. */
const LAST_QPN = 0xfffffe;
const PARTITION_BITS = 0x7fff;

/** By opcode: plain RC sends, writes and reads, without immediate data, invalidation or atomics. */
const IMPLEMENTED = Array.from({ length: Opcode.rcAcknowledge + 1 }, (_, opcode) => {
  const info = describeOpcode(opcode)!;
  return info.headers.includes('immDt') ? undefined : info;
});

/** The adapter's hardware: it hands arriving packets to queue pairs, and owns what they share. */
export class Engine implements Device {
  readonly keys: KeyTable;
  readonly queuePairs = new Map<number, RcQueuePair>();
  readonly counters: AdapterCounters = { retransmits: 0, droppedPackets: 0 };

  readonly #transmitters = new Map<Port, Transmitter[]>();
  /** A frame keeps its credits until host memory has taken its payload. */
  readonly #arrivals = new Serial<[Port, Frame]>(([port, frame], done) =>
    this.#dispatch(port, frame, () => {
      frame.release();
      done();
    }),
  );
  #lastQpn = FIRST_QPN - 1;

  constructor(
    readonly node: FabricNode,
    memory: HostMemory,
  ) {
    this.keys = new KeyTable(memory, node.fabric.random);
  }

  freeQpn(): number {
    do this.#lastQpn = this.#lastQpn < LAST_QPN ? this.#lastQpn + 1 : FIRST_QPN;
    while (this.queuePairs.has(this.#lastQpn));
    return this.#lastQpn;
  }

  /** Service levels take the port's data lanes in turn. */
  transmitter(port: Port, sl: number): Transmitter {
    const vl = sl % port.dataVls;
    const ofPort = this.#transmitters.get(port) ?? [];
    this.#transmitters.set(port, ofPort);
    let transmitter = ofPort.find((candidate) => candidate.vl === vl);
    if (!transmitter) {
      transmitter = new Transmitter(port, vl);
      ofPort.push(transmitter);
    }
    return transmitter;
  }

  receive(port: Port, frame: Frame): void {
    this.#arrivals.push([port, frame]);
  }

  drained(port: Port): void {
    for (const transmitter of this.#transmitters.get(port) ?? []) transmitter.pump();
  }

  portChanged(port: Port): void {
    this.drained(port);
  }

  #dispatch(port: Port, frame: Frame, done: () => void): void {
    const packet = parse(port, frame);
    const qp = packet && this.queuePairs.get(Bth.get.destQp(frame.buffer, Lrh.size));
    if (qp?.accepts(port, Lrh.get.slid(frame.buffer))) {
      qp.receive(packet!, done);
    } else {
      this.counters.droppedPackets++;
      done();
    }
  }
}

/** `undefined` unless it is a sound RC packet for this port. */
function parse(port: Port, frame: Frame): Incoming | undefined {
  const bytes = frame.buffer;
  if (Lrh.get.lnh(bytes) !== LinkNextHeader.local || !port.hasLid(Lrh.get.dlid(bytes)))
    return undefined;
  const { opcode, padCount, transportVersion, pKey, ackRequest, psn } = Bth.decode(bytes, Lrh.size);
  const info = IMPLEMENTED[opcode];
  if (!info || transportVersion !== 0) return undefined;
  if ((pKey ^ DEFAULT_P_KEY) & PARTITION_BITS) return undefined;
  const payloadAt = EXTENDED_HEADER_AT + info.headersSize;
  const payloadLength = frame.length - CRC_SIZE - padCount - payloadAt;
  if (payloadLength < 0 || !frame.hasValidIcrc()) return undefined;
  return { bytes, info, psn, ackRequest, payloadAt, payloadLength };
}
