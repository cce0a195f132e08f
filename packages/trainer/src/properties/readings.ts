// What a generator reads out. Each object holds the values of one moment.
import { LinkState, TrainingState } from '../constants.js';
import { IGCObject } from './object.js';
import { COUNT, FLAG, Numbers, type Section } from './property.js';

/** The properties of an `IGCStatus`. */
export interface StatusProperties {
  /** A `LinkState`. It is `LINKSTATE_ACTIVEDEFER` for 10 µs after sending a burst of errors. */
  LinkState: number;
  /** The skew with which a peer exerciser sends: four bits for each lane, lane A lowest. */
  LaneSkew: number;
  /** A `TrainingState`. */
  TrainingState: number;
  /** 1 if the peer is sending anything, even with the link down. */
  Signal: number;
  /** Lanes in use; 0 with the link down. */
  LinkWidth: number;
  /** 1 until the transmit memory's last packet has left. */
  TransmitRunning: number;
  /** Packets that wait in the direct FIFO. */
  DirectPackets: number;
  /** Packets that wait in the receive buffer, which holds 64 KiB. */
  BufferPackets: number;
  /** Packets that wait in the receive memory. */
  MemoryPackets: number;
  /** Packets overwritten, or dropped for lack of room. */
  Overflows: number;
}

/** The properties of an `IGCPerformance`. */
export interface PerformanceProperties {
  /** Virtual time since this counter was last read or started. */
  ElapsedNs: number;
  /** Sound packets received. */
  RxGoodPackets: number;
  /** Packets received that `BADPacketDiscard` applies to. */
  RxBadPackets: number;
  /** Bytes of the sound ones, from the LRH through the VCRC. */
  RxBytes: number;
  /** Their payload, without padding. */
  RxPayloadBytes: number;
  /** Flow control packets received: one for each grant, and periodic ones while recording. */
  RxLinkPackets: number;
  /** Sound packets sent, the answers to MADs included. */
  TxGoodPackets: number;
  /** Packets sent with a bad CRC, length or ending. */
  TxBadPackets: number;
  /** Bytes of the sound ones, from the LRH through the VCRC. */
  TxBytes: number;
  /** Their payload, without padding. */
  TxPayloadBytes: number;
  /** Flow control packets sent, apart from periodic ones. */
  TxLinkPackets: number;
}

/** The properties of an `IGCLinkPacketStatus`. */
export interface LinkPacketProperties {
  /** 1 while link packets are recorded. */
  Recording: number;
  /** Sound flow control packets for the lane. */
  Packets: number;
  /** Link packets, for any lane, with a wrong size, LPCRC, operand or VL. */
  BadPackets: number;
  /** Of the last sound one: the blocks that the peer has sent, modulo 4096. */
  FCTBS: number;
  /** Of the last sound one: the blocks that may have been sent to the peer, modulo 4096. */
  FCCL: number;
  /** Its six bytes, as one big-endian number. */
  LastPacket: number;
}

/** The properties of an `IGCProtocolObserver`. */
export interface ProtocolProperties {
  /** Times that an operational lane went `IG_LinkPacketTimeout` without a flow control packet. */
  LinkPacketTimeouts: number;
  /** A bit for each lane that did. */
  TimeoutVLs: number;
}

const STATUS = new Numbers<StatusProperties>({
  LinkState: [1, LinkState.LINKSTATE_ACTIVEDEFER, LinkState.LINKSTATE_DOWN, 'LinkState'],
  LaneSkew: [0, 0xffff, 0],
  TrainingState: [
    1,
    TrainingState.TRAINSTATE_LINKUP,
    TrainingState.TRAINSTATE_POLL,
    'TrainingState',
  ],
  Signal: FLAG,
  LinkWidth: [0, 12, 0],
  TransmitRunning: FLAG,
  DirectPackets: COUNT,
  BufferPackets: COUNT,
  MemoryPackets: COUNT,
  Overflows: COUNT,
});

export const PERFORMANCE = new Numbers<PerformanceProperties>({
  ElapsedNs: COUNT,
  RxGoodPackets: COUNT,
  RxBadPackets: COUNT,
  RxBytes: COUNT,
  RxPayloadBytes: COUNT,
  RxLinkPackets: COUNT,
  TxGoodPackets: COUNT,
  TxBadPackets: COUNT,
  TxBytes: COUNT,
  TxPayloadBytes: COUNT,
  TxLinkPackets: COUNT,
});

export const LINK_PACKETS = new Numbers<LinkPacketProperties>({
  Recording: FLAG,
  Packets: COUNT,
  BadPackets: COUNT,
  FCTBS: [0, 0xfff, 0],
  FCCL: [0, 0xfff, 0],
  LastPacket: COUNT,
});

export const PROTOCOL = new Numbers<ProtocolProperties>({
  LinkPacketTimeouts: COUNT,
  TimeoutVLs: [0, 0x7fff, 0],
});

/** The state of the link, the transmitter and the receiver. */
export class IGCStatus extends IGCObject {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: StatusProperties;
  /** @internal */
  values = STATUS.defaults();

  /** @internal */
  sections(): Section[] {
    return [{ table: STATUS.table, store: this.values }];
  }
}

/** What one performance counter measured. */
export class IGCPerformance extends IGCObject {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: PerformanceProperties;
  /** @internal */
  values = PERFORMANCE.defaults();

  /** @internal */
  sections(): Section[] {
    return [{ table: PERFORMANCE.table, store: this.values }];
  }
}

/** The link packets recorded for one lane. */
export class IGCLinkPacketStatus extends IGCObject {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: LinkPacketProperties;
  /** @internal */
  values = LINK_PACKETS.defaults();

  /** @internal */
  sections(): Section[] {
    return [{ table: LINK_PACKETS.table, store: this.values }];
  }
}

/** The link packet timeouts seen while recording. */
export class IGCProtocolObserver extends IGCObject {
  /** For the types of `Get` and `Set` only; never present at run time. */
  declare readonly properties: ProtocolProperties;
  /** @internal */
  values = PROTOCOL.defaults();

  /** @internal */
  sections(): Section[] {
    return [{ table: PROTOCOL.table, store: this.values }];
  }
}

/** An object of one of the classes that a generator reads out, with these values. */
export function reading<T extends { values: object }>(Kind: new () => T, values: T['values']): T {
  return Object.assign(new Kind(), { values });
}
