import type { Frame } from './link/frame.js';
import type { DiscardReason } from './link/receive-checks.js';
import type { Port } from './port.js';

/** Something that a subnet manager changed at a port, or asks of those who use it. */
export type PortChange = 'lid' | 'smLid' | 'pKeys' | 'guids' | 'slToVl' | 'clientReregister';

/** What sits behind a node's ports: a switch's relay, an adapter, or something of your own. */
export interface Device {
  /** Takes over a packet that passed the port's checks. Its sender gets credit when it is let go. */
  receive(port: Port, frame: Frame): void;
  /** One of the port's lanes has nothing more waiting: the moment to send without a backlog. */
  drained?(port: Port): void;
  /** The port's state or physical state changed. */
  portChanged?(port: Port): void;
  /** A subnet manager changed the port's addresses or tables. */
  portConfigured?(port: Port, change: PortChange): void;
  /** Shows a packet that failed the port's checks. The frame is valid only for the call. */
  discarded?(port: Port, frame: Frame, reason: DiscardReason): void;
  /** If the device has this, the credits granted to it arrive here as flow control packets. */
  receiveLinkPacket?(port: Port, packet: Uint8Array): void;
  /** The device gets SMPs too, in place of the node's management agent. */
  readonly receivesSmps?: boolean;
  /** The device gets packets for QP 1 too, in place of the node's `gmps`. */
  readonly receivesGmps?: boolean;
}
