import { printable } from '@ibkit/codec';
import { MAX_UNICAST_LID } from '@ibkit/packet';
import type { LinkRate } from '../link/rate.js';

/** An `adapter` is a channel adapter. A router is an end node that forwards nothing. */
export type NodeKind = 'switch' | 'adapter' | 'router';

/** The address with which a port powers on. */
export interface PortAddress {
  readonly port: number;
  readonly guid: bigint;
  /** 0 for none. */
  readonly lid: number;
  readonly lmc: number;
}

/** A node of a topology. */
export interface NodeSpec {
  readonly kind: NodeKind;
  /** Its name in a topology file, such as `S-0002c903007b78b0`. */
  readonly id: string;
  readonly description: string;
  readonly guid: bigint;
  readonly systemImageGuid: bigint;
  readonly vendorId: number;
  readonly deviceId: number;
  /** Not counting a switch's port 0. */
  readonly portCount: number;
  /** A port left out has no LID, and the node's GUID: plus its number, unless on a switch. */
  readonly addresses: readonly PortAddress[];
  readonly enhancedPort0?: boolean;
  /** The number of the chassis that `ibnetdiscover --grouping` put it in. */
  readonly chassis?: number | undefined;
}

/** A port, by its node's index in `nodes` and its own number. */
export interface CableEnd {
  readonly node: number;
  readonly port: number;
}

/** A cable between two ports. */
export interface Cable {
  readonly ends: readonly [CableEnd, CableEnd];
  readonly rate: LinkRate;
}

/** Nodes and the cables between them, as plain data. */
export interface Topology {
  readonly nodes: readonly NodeSpec[];
  readonly cables: readonly Cable[];
}

/** A topology that cannot be read or built. The message is one line, safe to print. */
export class TopologyError extends Error {
  override readonly name = 'TopologyError';

  constructor(message: string) {
    super(printable(message));
  }
}

/** Whether a description is that of the reduction engine that some switches show as an adapter. */
export function isAggregationNode(description: string): boolean {
  return /aggregation node/i.test(description);
}

export function checkLidCount(source: string, needed: number): void {
  if (needed <= MAX_UNICAST_LID) return;
  throw new TopologyError(`${source}: needs ${needed} LIDs, but a subnet has ${MAX_UNICAST_LID}`);
}
