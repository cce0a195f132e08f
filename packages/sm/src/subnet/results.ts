import type { Notice } from '@ibkit/mad';

/** A node, as it named itself to the subnet manager. */
export interface NodeName {
  /** The node GUID. */
  readonly guid: bigint;
  /** Its NodeDescription. */
  readonly description: string;
}

/** One port of a node. */
export interface PortName extends NodeName {
  /** Its number. */
  readonly port: number;
}

/** A link, by its two ends. */
export interface LinkName {
  /** One end; in a credit loop, the one that sends. */
  readonly from: PortName;
  /** The other end. */
  readonly to: PortName;
}

/**
 * Why a sweep ran: `sweep` was called; a trap came; the manager's own link went up or down; a switch
 * showed a change at the end of the sweep before; or SMPs of that sweep failed.
 */
export type SweepCause = 'requested' | 'trap' | 'ownLink' | 'portStateChange' | 'retry';

/** How the subnet differs from what the sweep before found. The first sweep's lists are empty. */
export interface SweepChanges {
  /** Those that are new, or back. */
  readonly nodesFound: readonly NodeName[];
  /** Those that can no longer be reached. */
  readonly nodesLost: readonly NodeName[];
  /** With their new descriptions. */
  readonly nodesRenamed: readonly NodeName[];
  /** New links, and those that went down and came back. */
  readonly linksUp: readonly LinkName[];
  /** Those that are gone. */
  readonly linksDown: readonly LinkName[];
}

/** What a sweep found and did. */
export interface SweepResult {
  /** Why it ran. */
  readonly cause: SweepCause;
  /** By the fabric's clock. */
  readonly startNs: number;
  /** In virtual time. */
  readonly durationNs: number;
  /** The fabric changed under it, so it gave way to the next. */
  readonly abandoned: boolean;
  /** Nodes that answered. */
  readonly nodes: number;
  /** Ports that have a LID: each switch, and each adapter or router port that was reached. */
  readonly lids: number;
  /** Links whose two ends both reported `active`. */
  readonly activeLinks: number;
  /** Requests sent, retries included. */
  readonly smps: number;
  /** Writes of a block of 64 routes. */
  readonly routeBlocks: number;
  /** Against the sweep before. */
  readonly changes: SweepChanges;
  /** If the routes between hosts can deadlock: links that each wait for the next, and so round. */
  readonly creditLoop?: readonly LinkName[];
  /** What could not be reached or set. Each is one line, safe to print. */
  readonly problems: readonly string[];
}

/** A trap that reached the subnet manager, or one of 64 to 67, which it raises itself. */
export interface LoggedTrap {
  /** When it was logged, by the fabric's clock. */
  readonly timeNs: number;
  /** `undefined` if no known port has the notice's `issuerLid`. */
  readonly issuer: PortName | undefined;
  /** Decoded, with the details that its trap number has. */
  readonly notice: Notice;
  /** The notice's 64 bytes, as they came. */
  readonly bytes: Uint8Array;
}

/** The fields of a PathRecord query that `SubnetManager.path` takes. */
export interface PathQuery {
  /** A LID of the port that would send. */
  readonly slid: number;
  /** A LID of the port that would receive. */
  readonly dlid: number;
  /** The partition; its membership bit is ignored. The first that the ports share unless given. */
  readonly pKey?: number | undefined;
  /** The service level. The administrator picks one unless given. */
  readonly sl?: number | undefined;
}

/** What a connection over a path must use. */
export interface SubnetPath {
  /** The service level. */
  readonly sl: number;
  /** In bytes: the least along the route, both ways. */
  readonly mtu: number;
  /** As it stands in the source port's P_Key table. */
  readonly pKey: number;
}
