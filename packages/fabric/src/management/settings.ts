import { LINK_LOCAL_PREFIX } from '@ibkit/packet';

/** The entries of a port's GUID table. */
export const GUID_CAP = 8;

/** PortInfo codes 1, 2, 4 and 8 data lanes as 1 to 4. */
export const vlCode = (dataVls: number): number => 32 - Math.clz32(dataVls);

/** What has been set at a port that only its agents use. */
export interface AgentSettings {
  gidPrefix: bigint;
  smLid: number;
  smSl: number;
  mKey: bigint;
  mKeyLeasePeriod: number;
  mKeyProtectBits: number;
  mKeyViolations: number;
  pKeyViolations: number;
  qKeyViolations: number;
  subnetTimeout: number;
  /** When the M_Key's protection lapses, unless the right key is seen first. */
  leaseEndNs: number;
  /** The bits of the capability mask that software on the node has set. */
  capabilities: number;
  /** The GUIDs after the port's own. */
  aliasGuids: readonly bigint[];
}

export const AGENT_AT_POWER_ON: AgentSettings = {
  gidPrefix: LINK_LOCAL_PREFIX,
  smLid: 0,
  smSl: 0,
  mKey: 0n,
  mKeyLeasePeriod: 0,
  mKeyProtectBits: 0,
  mKeyViolations: 0,
  pKeyViolations: 0,
  qKeyViolations: 0,
  subnetTimeout: 12,
  leaseEndNs: Infinity,
  capabilities: 0,
  aliasGuids: [],
};
