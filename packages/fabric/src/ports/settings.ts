// Most ports never leave their power-on state, so they share one copy of it.
import { DEFAULT_P_KEY } from '@ibkit/packet';
import type { ArbitrationTables } from '../link/arbiter.js';
import type { RateMasks } from '../link/negotiation.js';

/** What every port is capable of: data lanes, an MTU code, and the entries of its tables. */
export const DATA_VL_CAP = 8;
export const MTU_CAP = 5;
export const P_KEY_CAP = 64;
export const GUID_CAP = 8;

/** PortInfo codes 1, 2, 4 and 8 data lanes as 1 to 4. */
export const vlCode = (dataVls: number): number => Math.log2(dataVls) + 1;

export const LINK_LOCAL_PREFIX = 0xfe80_0000_0000_0000n;

/** The fields of PortInfo that a port keeps just as they are set, with their first values. */
const KEPT_FIELDS = {
  vlHighLimit: 0,
  vlStallCount: 0,
  hoqLife: 31,
  localPhyErrors: 8,
  overrunErrors: 8,
  partitionEnforcementInbound: false,
  partitionEnforcementOutbound: false,
  filterRawInbound: false,
  filterRawOutbound: false,
  mKey: 0n,
  mKeyLeasePeriod: 0,
  mKeyProtectBits: 0,
  mKeyViolations: 0,
  pKeyViolations: 0,
  qKeyViolations: 0,
  subnetTimeout: 12,
};

/** What management has set at a port. */
export type PortSettings = Readonly<
  typeof KEPT_FIELDS & {
    linkDownDefaultState: 'sleep' | 'polling';
    /** When the M_Key's protection lapses, unless the right key is seen first. */
    leaseEndNs: number;
    /** The bits of the capability mask that software on the node has set. */
    capabilities: number;
    pKeys: readonly number[];
    /** The GUIDs after the port's own. */
    aliasGuids: readonly bigint[];
    /** By the number of a switch's input port; an end node has only table 0. */
    slToVl: readonly (readonly number[] | undefined)[] | undefined;
    arbitration: ArbitrationTables | undefined;
    /** Everything that is supported, unless given. */
    enabledRates: RateMasks | undefined;
  }
>;

export const POWER_ON_SETTINGS: PortSettings = {
  ...KEPT_FIELDS,
  linkDownDefaultState: 'polling',
  leaseEndNs: Infinity,
  capabilities: 0,
  pKeys: Object.freeze([DEFAULT_P_KEY]),
  aliasGuids: [],
  slToVl: undefined,
  arbitration: undefined,
  enabledRates: undefined,
};

/** How a fault makes a port misbehave. */
export interface PortDefects {
  /** It sends no flow control packets. */
  readonly silent: boolean;
  readonly ignoresCredits: boolean;
  /** It grants credits, but has no room for what they let in. */
  readonly overruns: boolean;
}

export const NO_DEFECTS: PortDefects = { silent: false, ignoresCredits: false, overruns: false };

/** A time that PortInfo gives as an exponent. */
export function timeoutNs(exponent: number): number {
  return 4096 * 2 ** exponent;
}
