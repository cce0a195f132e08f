// Where the layers of some bytes lie, with nothing left uncovered.
import { type Decoder, type Dissection, dissect } from '@ibkit/dissect';
import { parseMad } from '@ibkit/mad';
import { Icrc, type Layer, Vcrc } from '@ibkit/packet';
import { arbel, hermon, mlx5 } from '@ibkit/prm';
import { rawLayer } from './leaves.js';

const SPLITTERS: Record<string, (bytes: Uint8Array) => readonly Layer[]> = {
  packet: (bytes) => packetLayers(dissect(bytes, 'infiniband')),
  roce: (bytes) => packetLayers(dissect(bytes, 'ethernet')),
  wholeMad: (bytes) => parseMad(bytes).layers,
  'arbel.sendWqe': (bytes) => arbel.splitSendWqe(bytes).segments,
  'hermon.sendWqe': (bytes) => hermon.splitSendWqe(bytes).segments,
  'mlx5.sendWqe': (bytes) => mlx5.splitSendWqe(bytes).segments,
};

export function layersOf({ name, layout }: Decoder, bytes: Uint8Array): readonly Layer[] {
  return layout ? [{ name, layout, offset: 0 }] : (SPLITTERS[name]?.(bytes) ?? []);
}

/** The headers, then the payload and the CRCs. */
export function packetLayers(dissection: Dissection | undefined): Layer[] {
  if (!dissection) return [];
  const { packet, mad, bytes } = dissection;
  const layers = [...dissection.layers];
  const { payload, payloadOffset = 0, bth, icrc, vcrc } = packet;
  if (!payload) return layers;
  if (!mad?.layers.length && payload.length > 0) {
    layers.push(rawLayer('payload', payloadOffset, payload.length));
  }
  const end = payloadOffset + payload.length + (bth?.padCount ?? 0);
  if (icrc) layers.push({ name: 'icrc', layout: Icrc, offset: end });
  if (vcrc) {
    const offset = icrc ? end + Icrc.size : bytes.length - Vcrc.size;
    layers.push({ name: 'vcrc', layout: Vcrc, offset });
  }
  return layers;
}
