import { enumeration, flag, reserved, struct, uint } from '@ibkit/codec';
import { mask, mtu, timeout } from './words.js';

/** Bits of `capabilityMask`. */
export const Capability = {
  isSm: 1 << 1,
  notice: 1 << 2,
  trap: 1 << 3,
  optionalIpd: 1 << 4,
  automaticMigration: 1 << 5,
  slMapping: 1 << 6,
  mKeyNvram: 1 << 7,
  pKeyNvram: 1 << 8,
  ledInfo: 1 << 9,
  smDisabled: 1 << 10,
  systemImageGuid: 1 << 11,
  pKeySwitchExternalPortTrap: 1 << 12,
  cableInfo: 1 << 13,
  extendedSpeeds: 1 << 14,
  capabilityMask2: 1 << 15,
  communicationManagement: 1 << 16,
  snmpTunneling: 1 << 17,
  reinit: 1 << 18,
  deviceManagement: 1 << 19,
  vendorClass: 1 << 20,
  drNotice: 1 << 21,
  capabilityMaskNotice: 1 << 22,
  bootManagement: 1 << 23,
  linkRoundTripLatency: 1 << 24,
  clientReregistration: 1 << 25,
  otherLocalChangesNotice: 1 << 26,
  linkSpeedWidthPairsTable: 1 << 27,
  vendorSpecificMadsTable: 1 << 28,
  multicastPKeyTrapSuppression: 1 << 29,
  multicastFdbTop: 1 << 30,
  hierarchyInfo: 2 ** 31,
} as const;

/** Bits of `capabilityMask2`. */
export const Capability2 = {
  setNodeDescription: 1 << 0,
  portInfoExtended: 1 << 1,
  virtualization: 1 << 2,
  switchPortStateTable: 1 << 3,
  linkWidth2x: 1 << 4,
  linkSpeedHdr: 1 << 5,
  linkSpeedNdr: 1 << 10,
  extendedSpeeds2: 1 << 11,
  linkSpeedXdr: 1 << 12,
} as const;

/** The bytes that an MTU code from 1 to 5 stands for. */
export function mtuBytes(code: number): number {
  return 128 << code;
}

const lanes = { names: { VL0: 1, 'VL0-1': 2, 'VL0-3': 3, 'VL0-7': 4, 'VL0-14': 5 } };
const WIDTHS = { '1x': 1, '2x': 16, '4x': 2, '8x': 4, '12x': 8 };
const SPEEDS = { SDR: 1, DDR: 2, QDR: 4 };
const EXTENDED_SPEEDS = { FDR: 1, EDR: 2, HDR: 4, NDR: 8 };
const ALL = 'all supported';
const widths = mask(WIDTHS);
const speeds = mask(SPEEDS);
const extendedSpeeds = mask(EXTENDED_SPEEDS);
const extendedSpeeds2 = mask({ XDR: 1 });
const mellanoxSpeeds = mask({ FDR10: 1 });

/** A port's address, state and link. The attribute modifier is the port's number. */
export const PortInfo = struct({
  name: 'portInfo',
  size: 64,
  doc: 'PortInfo (IBA 14.2.5.6)',
  fields: {
    mKey: uint(64),
    gidPrefix: uint(64),
    lid: uint(16),
    masterSmLid: uint(16),
    capabilityMask: uint(32, mask(Capability)),
    diagCode: uint(16, { hex: true }),
    mKeyLeasePeriod: uint(16, { doc: 'In seconds' }),
    localPortNum: uint(8, { doc: 'The port by which the SMP came in' }),
    linkWidthEnabled: uint(8, mask(WIDTHS, { 0: 'no change', 255: ALL })),
    linkWidthSupported: uint(8, widths),
    linkWidthActive: uint(8, widths),
    linkSpeedSupported: uint(4, speeds),
    portState: enumeration(4, { noChange: 0, down: 1, initialize: 2, armed: 3, active: 4 }),
    portPhysicalState: enumeration(4, {
      noChange: 0,
      sleep: 1,
      polling: 2,
      disabled: 3,
      training: 4,
      linkUp: 5,
      linkErrorRecovery: 6,
      phyTest: 7,
    }),
    linkDownDefaultState: enumeration(4, { noChange: 0, sleep: 1, polling: 2 }),
    mKeyProtectBits: uint(2),
    reserved274: reserved(3),
    lmc: uint(3, { doc: 'The port has 2 to this power LIDs' }),
    linkSpeedActive: uint(4, speeds),
    linkSpeedEnabled: uint(4, mask(SPEEDS, { 0: 'no change', 15: ALL })),
    neighborMtu: uint(4, mtu),
    masterSmSl: uint(4),
    vlCap: uint(4, lanes),
    initType: uint(4),
    vlHighLimit: uint(8),
    vlArbitrationHighCap: uint(8),
    vlArbitrationLowCap: uint(8),
    initTypeReply: uint(4),
    mtuCap: uint(4, mtu),
    vlStallCount: uint(3),
    hoqLife: uint(5, { doc: 'How long a packet may wait at the head of a queue' }),
    operationalVls: uint(4, lanes),
    partitionEnforcementInbound: flag(),
    partitionEnforcementOutbound: flag(),
    filterRawInbound: flag(),
    filterRawOutbound: flag(),
    mKeyViolations: uint(16),
    pKeyViolations: uint(16),
    qKeyViolations: uint(16),
    guidCap: uint(8),
    clientReregister: flag(),
    multicastPKeyTrapSuppression: uint(2),
    subnetTimeout: uint(5, timeout),
    reserved416: reserved(3),
    respTimeValue: uint(5, timeout),
    localPhyErrors: uint(4),
    overrunErrors: uint(4),
    maxCreditHint: uint(16),
    reserved448: reserved(1),
    linkSpeedExtActive2: uint(2, extendedSpeeds2),
    linkSpeedExtSupported2: uint(2, extendedSpeeds2),
    linkSpeedExtEnabled2: uint(3, extendedSpeeds2),
    linkRoundTripLatency: uint(24),
    capabilityMask2: uint(16, mask(Capability2)),
    linkSpeedExtActive: uint(4, extendedSpeeds),
    linkSpeedExtSupported: uint(4, extendedSpeeds),
    reserved504: reserved(3),
    linkSpeedExtEnabled: uint(
      5,
      mask(EXTENDED_SPEEDS, { 0: 'no change', 30: 'disabled', 31: ALL }),
    ),
  },
});

/** The speed that PortInfo cannot express: a port at FDR10 says QDR there. */
export const MlnxExtPortInfo = struct({
  name: 'mlnxExtPortInfo',
  size: 64,
  doc: "Mellanox's ExtendedPortInfo (ib_mlnx_ext_port_info_t in OpenSM)",
  fields: {
    reserved0: reserved(24),
    stateChangeEnable: uint(8),
    reserved32: reserved(24),
    linkSpeedSupported: uint(8, mellanoxSpeeds),
    reserved64: reserved(24),
    linkSpeedEnabled: uint(8, mellanoxSpeeds),
    reserved96: reserved(24),
    linkSpeedActive: uint(8, mellanoxSpeeds),
    reserved128: reserved(384),
  },
});
