import { describeSyndrome, type Layer } from '@ibkit/packet';
import { explainBytes } from '../text/explain.js';
import type { Dissection } from './dissect.js';

const DAMAGED_ON_A_LINK =
  'The packet was damaged on its last link, or by the capture. Check that cable and its error counters.';

/** The usual cause of what is wrong with a packet, or of what it reports: a bad CRC, a NAK, a trap. */
export function explainPacket(dissection: Dissection): string | undefined {
  const { packet, mad, layers, bytes } = dissection;
  if (packet.vcrc?.valid === false || packet.lpcrc?.valid === false) return DAMAGED_ON_A_LINK;
  if (packet.icrc?.valid === false) {
    return packet.lrh
      ? 'The last link carried it intact, so it was already wrong when it left the sender or a switch.'
      : 'Something changed a covered field after it was sent: a NAT, a tunnel, or the capture path rewriting the UDP source port or IP ID.';
  }
  if (mad) return explainLayers(layers, bytes);
  return packet.aeth && describeSyndrome(packet.aeth.syndrome).cause;
}

/** That of the first layer that reports something, such as a notice. */
export function explainLayers(layers: readonly Layer[], bytes: Uint8Array): string | undefined {
  return layers
    .map(({ layout, offset }) => explainBytes(layout, bytes.subarray(offset)))
    .find(Boolean);
}
