import { NotifyEvent } from '../constants.js';
import { Deletable } from '../deletable.js';
import { eventMask } from '../exerciser/events.js';
import type { IGCPacket } from '../packets/packets.js';

/** Extend it to act on received packets. Its methods may call the generator, and may wait. */
export abstract class IGCPacketHandler extends Deletable {
  /** Whether it wants the packet. */
  abstract CheckPacket(packet: IGCPacket): boolean;

  /** Acts on a packet that it wants. Unless it returns `HANDLER_PASS`, the packet is used up. */
  abstract HandlePacket(packet: IGCPacket): unknown;
}

/** Extend it to hear of events. `Notify` runs at the virtual time of the event, and may wait. */
export abstract class IGCCallBack extends Deletable {
  /** @internal */
  mask: number = NotifyEvent.NOTIFY_ALL;

  /** Gets one `NotifyEvent`. It returns `CB_UNREGISTER` to hear of no more. */
  abstract Notify(event: number): unknown;

  /** Chooses its events, which at first are all. */
  SetNotifyMask(mask: number): void {
    this.mask = eventMask(mask);
  }
}
