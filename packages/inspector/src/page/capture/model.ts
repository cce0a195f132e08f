// A capture's rows, flows and connections, which refer to each other.
import type { LinkType } from '@ibkit/capture';
import type { PsnSequence } from './psn-sequence.js';

export interface Row {
  /** Wireshark's frame number. */
  readonly index: number;
  /** From the first frame. */
  readonly timeNs: number;
  readonly bytes: Uint8Array;
  readonly wireLength: number;
  readonly linkType: LinkType;
  readonly source: string;
  readonly destination: string;
  /** What it is. */
  readonly title: string;
  /** The rest of its summary. */
  readonly detail: string;
  readonly psn: number | undefined;
  readonly isNak: boolean;
  /** It has a wrong CRC, or is malformed. */
  readonly isDamaged: boolean;
  readonly isMad: boolean;
  flow: Flow | undefined;
  /** Its PSN has been seen before. */
  isResent: boolean;
  /** How many PSNs before it never showed. */
  gap: number;
}

export interface Capture {
  readonly name: string;
  readonly rows: readonly Row[];
  readonly connections: readonly Connection[];
  /** Why some of the file is not here. */
  readonly problem: string | undefined;
  /** How many frames were passed over, and how many packets were captured only in part. */
  readonly notes: readonly string[];
}

/** The packets from one address to one queue pair. */
export interface Flow {
  readonly source: string;
  readonly destination: string;
  readonly destQp: number;
  /** Only a datagram says. */
  readonly srcQp: number | undefined;
  readonly psns: PsnSequence;
  reverse: Flow | undefined;
  connection: Connection | undefined;
}

export interface End {
  readonly address: string;
  /** Unknown if no packet went to it. */
  readonly qp: number | undefined;
}

export interface Connection {
  /** The flow of the first packet, which goes from `ends[0]` to `ends[1]`. */
  readonly forward: Flow;
  readonly ends: readonly [End, End];
  readonly rows: Row[];
}
