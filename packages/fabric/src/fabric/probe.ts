import { ArgumentError } from '@ibkit/codec';
import { MAD_OFFSET, MAD_SIZE, SMP_PACKET_SIZE } from '@ibkit/mad';
import { MANAGEMENT_VL } from '@ibkit/packet';
import { LANE } from '../link/columns.js';
import { creditsOf } from '../link/credits.js';
import { laneOf } from '../link/lanes.js';
import { isUp } from '../link/ports.js';
import { cablingOf, enabledRates, supportedRates } from '../link/training.js';
import { answer } from '../management/agent.js';
import { type ManagedPort, managed } from '../management/managed.js';
import { enableRates } from '../management/port-rates.js';
import type { Port } from '../model.js';
import { type LinkWidth, WIDTH_BITS } from '../topology/rate.js';

/** What a test instrument can see and do at its own port, beyond what any device can. */
export class PortProbe {
  readonly #port: ManagedPort;

  constructor(port: Port) {
    this.#port = managed(port);
  }

  /** Whether the peer is sending anything, if only its attempts to train. */
  get hasSignal(): boolean {
    const { peer, links, row } = this.#port;
    if (!peer?.node.powered || cablingOf(links, row)?.pulled) return false;
    return peer.physicalState === 'linkUp' || peer.physicalState === 'polling';
  }

  /** The blocks that may go out on a lane now: none on a data lane until the port is active. */
  credits(vl: number): number {
    const { links, row, state, dataVls } = this.#port;
    if (vl === MANAGEMENT_VL) return isUp(links, row) ? Infinity : 0;
    if (!isUp(links, row) || state !== 'active' || vl >= dataVls) return 0;
    return Math.max(0, creditsOf(links, laneOf(links, row, vl)));
  }

  /** Like `overrideCredits`, but the peer only hears of it when the next frame is let go. */
  advertiseNext(vl: number, blocks: number): void {
    const { links, row, peer } = this.#port;
    if (!isUp(links, row)) return;
    const lane = laneOf(links, peer!.row, vl);
    links.lanes.ints[lane + LANE.ADVERTISED] = blocks;
  }

  /** Has the peer send each lane's flow control packet again, as a real port does periodically. */
  repeatFlowControl(): void {
    const { links, row, peer, dataVls } = this.#port;
    if (!isUp(links, row)) return;
    for (let vl = 0; vl < Math.min(dataVls, peer!.dataVls); vl++) {
      links.wire.grant(laneOf(links, row, vl), links.clock.now);
    }
  }

  /** Enables one width for the next training. Returns false if the port does not support it. */
  enableWidth(lanes: LinkWidth): boolean {
    const { links, row } = this.#port;
    const width = (WIDTH_BITS.get(lanes) ?? 0) & supportedRates(links, row).width;
    if (width) enableRates(this.#port, { ...enabledRates(links, row), width });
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
