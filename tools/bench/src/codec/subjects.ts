import type { Layout } from '@ibkit/codec';
import * as mad from '@ibkit/mad';
import * as packet from '@ibkit/packet';
import { mlx5 } from '@ibkit/prm';
import { decodeCqe, encodeCqe, sumCqe } from './shifts-cqe.js';
import { decodeBth, decodeLrh, encodeBth, encodeLrh, sumHeaders } from './shifts-headers.js';
import { decodePortInfo, encodePortInfo, sumPortInfo } from './shifts-port-info.js';

// V8 folds a constant into its user but not an import, which costs a nanosecond at each use.
const { Bth, Lrh } = packet;
const { PortInfo } = mad;
const { Cqe } = mlx5;

/** A layout, and its peer in shifts. */
export interface Part {
  readonly layout: Layout;
  decode(bytes: Uint8Array, at: number): object;
  encode(value: never, bytes: Uint8Array, at: number): void;
  /** The fields that are read in place. */
  readonly summed: readonly string[];
}

/** Layouts that lie one after another. */
export interface Subject {
  readonly name: string;
  readonly parts: readonly Part[];
  sumByView(bytes: Uint8Array, at: number): number;
  sumByShifts(bytes: Uint8Array, at: number): number;
}

export const SUBJECTS: readonly Subject[] = [
  {
    name: 'LRH and BTH',
    parts: [
      { layout: Lrh, decode: decodeLrh, encode: encodeLrh, summed: ['dlid', 'packetLength'] },
      { layout: Bth, decode: decodeBth, encode: encodeBth, summed: ['destQp', 'psn'] },
    ],
    sumByView(bytes, at) {
      const lrh = Lrh.view(bytes, at);
      const bth = Bth.view(bytes, at + Lrh.size);
      return lrh.dlid + lrh.packetLength + bth.destQp + bth.psn;
    },
    sumByShifts: sumHeaders,
  },
  {
    name: 'PortInfo',
    parts: [
      {
        layout: PortInfo,
        decode: decodePortInfo,
        encode: encodePortInfo,
        summed: ['lid', 'lmc', 'neighborMtu', 'linkRoundTripLatency'],
      },
    ],
    sumByView(bytes, at) {
      const port = PortInfo.view(bytes, at);
      return port.lid + port.lmc + port.neighborMtu + port.linkRoundTripLatency;
    },
    sumByShifts: sumPortInfo,
  },
  {
    name: 'mlx5 CQE',
    parts: [
      {
        layout: Cqe,
        decode: decodeCqe,
        encode: encodeCqe,
        summed: ['owner', 'opcode', 'qpn', 'wqeCounter'],
      },
    ],
    sumByView(bytes, at) {
      const cqe = Cqe.view(bytes, at);
      return cqe.owner + cqe.opcode + cqe.qpn + cqe.wqeCounter;
    },
    sumByShifts: sumCqe,
  },
];
