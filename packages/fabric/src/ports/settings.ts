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
export const vlCode = (dataVls: number): number => 32 - Math.clz32(dataVls);

const FIRST_P_KEYS = Object.freeze([DEFAULT_P_KEY]);
const NO_GUIDS: readonly bigint[] = [];

/** What management has set at a port. It is a class so that every port's has the same shape. */
export class PortSettings {
  readonly vlHighLimit: number = 0;
  readonly vlStallCount: number = 0;
  readonly hoqLife: number = 31;
  readonly localPhyErrors: number = 8;
  readonly overrunErrors: number = 8;
  readonly partitionEnforcementInbound: boolean = false;
  readonly partitionEnforcementOutbound: boolean = false;
  readonly filterRawInbound: boolean = false;
  readonly filterRawOutbound: boolean = false;
  readonly mKey: bigint = 0n;
  readonly mKeyLeasePeriod: number = 0;
  readonly mKeyProtectBits: number = 0;
  readonly mKeyViolations: number = 0;
  readonly pKeyViolations: number = 0;
  readonly qKeyViolations: number = 0;
  readonly subnetTimeout: number = 12;
  readonly linkDownDefaultState: 'sleep' | 'polling' = 'polling';
  /** When the M_Key's protection lapses, unless the right key is seen first. */
  readonly leaseEndNs: number = Infinity;
  /** The bits of the capability mask that software on the node has set. */
  readonly capabilities: number = 0;
  readonly pKeys: readonly number[] = FIRST_P_KEYS;
  /** The GUIDs after the port's own. */
  readonly aliasGuids: readonly bigint[] = NO_GUIDS;
  /** By the number of a switch's input port; an end node has only table 0. */
  readonly slToVl: readonly (readonly number[] | undefined)[] | undefined = undefined;
  readonly arbitration: ArbitrationTables | undefined = undefined;
  /** Everything that is supported, unless given. */
  readonly enabledRates: RateMasks | undefined = undefined;
}

export const POWER_ON_SETTINGS: PortSettings = new PortSettings();

const CHANGES_REMEMBERED = 8;

/** A subnet manager sets most ports alike. Those that have had the same changes share the result. */
export class SharedSettings {
  readonly #recent: { old: PortSettings; changes: Partial<PortSettings>; result: PortSettings }[] =
    [];

  /** `old` itself, if nothing differs. */
  changed(old: PortSettings, changes: Partial<PortSettings>): PortSettings {
    if (includes(old, changes)) return old;
    for (const known of this.#recent) {
      if (known.old === old && includes(known.result, changes) && includes(changes, known.changes))
        return known.result;
    }
    const result = Object.assign(new PortSettings(), old, changes);
    if (this.#recent.unshift({ old, changes, result }) > CHANGES_REMEMBERED) this.#recent.pop();
    return result;
  }
}

function includes(whole: Partial<PortSettings>, part: Partial<PortSettings>): boolean {
  for (const name in part) {
    const key = name as keyof PortSettings;
    if (whole[key] !== part[key] || !(key in whole)) return false;
  }
  return true;
}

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
  // A shift gives a small integer, which an object holds in place; `**` never does.
  return exponent < 19 ? 4096 << exponent : 4096 * 2 ** exponent;
}
