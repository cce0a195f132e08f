import { enumeration, flag, reserved, struct, uint } from '@ibkit/codec';

/** Bits of `capabilityMask`. */
export const Capability = {
  isSm: 1 << 1,
  systemImageGuid: 1 << 11,
  extendedSpeeds: 1 << 14,
  capabilityMask2: 1 << 15,
} as const;

/** Bits of `capabilityMask2`. */
export const Capability2 = {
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

const mtu = { names: { '256 B': 1, '512 B': 2, '1 KiB': 3, '2 KiB': 4, '4 KiB': 5 } };
const lanes = { names: { VL0: 1, 'VL0-1': 2, 'VL0-3': 3, 'VL0-7': 4, 'VL0-14': 5 } };
const widths = { doc: 'Bits: 1x, 4x, 8x, 12x, 2x' };
const speeds = { doc: 'Bits: SDR, DDR, QDR' };
const extendedSpeeds = { doc: 'Bits: FDR, EDR, HDR, NDR' };
const extendedSpeeds2 = { doc: 'Bit 1: XDR' };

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
    capabilityMask: uint(32, { hex: true }),
    diagCode: uint(16, { hex: true }),
    mKeyLeasePeriod: uint(16, { doc: 'In seconds' }),
    localPortNum: uint(8, { doc: 'The port by which the SMP came in' }),
    linkWidthEnabled: uint(8, widths),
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
    linkSpeedEnabled: uint(4, speeds),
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
    subnetTimeout: uint(5),
    reserved416: reserved(3),
    respTimeValue: uint(5),
    localPhyErrors: uint(4),
    overrunErrors: uint(4),
    maxCreditHint: uint(16),
    reserved448: reserved(1),
    linkSpeedExtActive2: uint(2, extendedSpeeds2),
    linkSpeedExtSupported2: uint(2, extendedSpeeds2),
    linkSpeedExtEnabled2: uint(3, extendedSpeeds2),
    linkRoundTripLatency: uint(24),
    capabilityMask2: uint(16, { hex: true }),
    linkSpeedExtActive: uint(4, extendedSpeeds),
    linkSpeedExtSupported: uint(4, extendedSpeeds),
    reserved504: reserved(3),
    linkSpeedExtEnabled: uint(5, extendedSpeeds),
  },
});
