import { ArgumentError } from '@ibkit/codec';
import { MAD_OFFSET, MAD_SIZE, SMP_PACKET_SIZE } from '@ibkit/mad';
import { MANAGEMENT_VL } from '@ibkit/packet';
import { answer } from '../management/agent.js';
import { enableRates } from '../management/port-rates.js';
import type { Port } from '../port.js';
import { type LinkWidth, WIDTH_BITS } from './rate.js';
import { enabledRates, supportedRates } from './training.js';

/** What a test instrument can see and do at its own port, beyond what any device can. */
export class PortProbe {
  readonly #port: Port;

  constructor(port: Port) {
    this.#port = port;
  }

  /** Whether the peer is sending anything, if only its attempts to train. */
  get hasSignal(): boolean {
    const { peer, cabling } = this.#port;
    if (!peer?.node.powered || cabling?.pulled) return false;
    return peer.physicalState === 'linkUp' || peer.physicalState === 'polling';
  }

  /** The blocks that may go out on a lane now: none on a data lane until the port is active. */
  credits(vl: number): number {
    const { channel, state, dataVls } = this.#port;
    if (!channel || (vl !== MANAGEMENT_VL && (state !== 'active' || vl >= dataVls))) return 0;
    return channel.lane(vl).credits(channel.clock.now);
  }

  /** Like `overrideCredits`, but the peer only hears of it when the next frame is let go. */
  advertiseNext(vl: number, blocks: number): void {
    const lane = this.#port.peer?.channel?.lane(vl);
    if (lane) lane.advertised = blocks;
  }

  /** Has the peer send each lane's flow control packet again, as a real port does periodically. */
  repeatFlowControl(): void {
    const { channel, peer, dataVls } = this.#port;
    if (!channel) return;
    for (let vl = 0; vl < Math.min(dataVls, peer!.dataVls); vl++) {
      channel.lane(vl).free(0, channel.clock.now);
    }
  }

  /** Enables one width for the next training. Returns false if the port does not support it. */
  enableWidth(lanes: LinkWidth): boolean {
    const width = (WIDTH_BITS.get(lanes) ?? 0) & supportedRates(this.#port).width;
    if (width) enableRates(this.#port, { ...enabledRates(this.#port), width });
    return width !== 0;
  }

  /** The response of the node's own agent to a 256-byte SMP, at once and whatever its M_Key. */
  askAgent(mad: Uint8Array): Uint8Array {
    if (mad.length !== MAD_SIZE) throw new ArgumentError(`an SMP has 256 bytes, not ${mad.length}`);
    const packet = new Uint8Array(SMP_PACKET_SIZE);
    packet.set(mad, MAD_OFFSET);
    answer(packet, this.#port, true);
    return packet.slice(MAD_OFFSET, MAD_OFFSET + MAD_SIZE);
  }
}
