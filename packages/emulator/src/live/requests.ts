import type { CounterName, Fault, NodeKind, PhysicalState, PortState } from '@ibkit/fabric';
import type { FabricData } from '@ibkit/inspector';
import type { PortName } from '../port-name.js';
import type { TrafficOptions } from '../traffic/options.js';
import type { TrafficResult } from '../traffic/results.js';

/** What can be asked of a live subnet. */
export type ControlRequest =
  | { readonly command: 'status' | 'topology' | 'picture' | 'awaitTraffic' | 'quit' }
  | { readonly command: 'nodes'; readonly node?: string | undefined }
  | { readonly command: 'address'; readonly node: string }
  | { readonly command: 'fault'; readonly fault: Fault }
  | {
      readonly command: 'startTraffic';
      readonly traffic?: TrafficOptions | readonly TrafficOptions[] | undefined;
    }
  | { readonly command: 'ibsim'; readonly words: readonly string[] }
  | { readonly command: 'disconnect'; readonly client: number };

/** The response to each command. */
export interface ControlResponses {
  readonly status: LiveStatus;
  /** Every node, or the one with the given id or description. */
  readonly nodes: readonly NodeStatus[];
  /** The IP address by which programs of librdmacm reach a host. */
  readonly address: string;
  /** The links that are up, as `ibnetdiscover` prints them. */
  readonly topology: string;
  /** Every node and cable, and what each has carried, as the inspector draws them. */
  readonly picture: FabricData;
  readonly fault: null;
  /** One run at a time. */
  readonly startTraffic: null;
  /** Comes when the latest run has ended, or is caught in a credit loop. */
  readonly awaitTraffic: LiveTrafficResult;
  /** One of ibsim's console commands for links, errors and counters. */
  readonly ibsim: null;
  readonly disconnect: null;
  readonly quit: null;
}

/** A live subnet in figures. */
export interface LiveStatus {
  readonly virtualTimeNs: number;
  readonly packetHops: number;
  readonly switches: number;
  readonly hosts: number;
  readonly links: number;
  /** Those that have trained, whether or not they are active. */
  readonly upLinks: number;
  readonly activeLinks: number;
  /** The ports on which a subnet manager runs. */
  readonly managers: readonly PortName[];
  /** What programs have open. `host` is a node's description. */
  readonly clients: readonly { id: number; pid: number; program: string; host: string }[];
  readonly traffic: 'none' | 'running' | 'ended';
}

/** A node, as it is now. */
export interface NodeStatus {
  readonly id: string;
  readonly description: string;
  readonly kind: NodeKind;
  readonly guid: string;
  readonly powered: boolean;
  /** Those that have a cable or an address. */
  readonly ports: readonly PortStatus[];
}

/** A port, as it is now. */
export interface PortStatus {
  readonly number: number;
  /** On a switch, that of port 0. */
  readonly lid: number;
  readonly state: PortState;
  readonly physicalState: PhysicalState;
  /** Such as `4xEDR`, while the link is up. */
  readonly rate?: string | undefined;
  /** The other end of the cable, even while that is pulled. */
  readonly peer?: PortName | undefined;
  /** Those that are not 0. */
  readonly counters: Partial<Record<CounterName, number>>;
}

/** What traffic did on a live subnet. */
export interface LiveTrafficResult extends TrafficResult {
  /** The ports whose packets waited for one another's credits in a circle, if that happened. */
  readonly creditLoop?: readonly PortName[] | undefined;
}
