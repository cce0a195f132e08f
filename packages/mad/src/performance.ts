import { reserved, struct, uint } from '@ibkit/codec';
import { hex } from './words.js';

/** Values of `attributeId` in the performance class. */
export const PerformanceAttribute = {
  portCounters: 0x12,
  portRcvErrorDetails: 0x15,
  portXmitDiscardDetails: 0x16,
  portCountersExtended: 0x1d,
} as const;

const selectFields = {
  reserved0: reserved(8),
  portSelect: uint(8, { names: { all: 0xff } }),
  counterSelect: uint(16, { hex: true, doc: 'The counters that a Set clears' }),
};

const words = { doc: 'In units of 4 bytes' };
const ticks = { doc: 'Ticks with data to send, but none sent' };

/** A port's errors and traffic. A counter stops at its highest value. */
export const PortCounters = struct({
  name: 'portCounters',
  size: 44,
  doc: 'PortCounters (IBA 16.1.3.5)',
  fields: {
    ...selectFields,
    symbolErrorCounter: uint(16),
    linkErrorRecoveryCounter: uint(8),
    linkDownedCounter: uint(8),
    portRcvErrors: uint(16),
    portRcvRemotePhysicalErrors: uint(16),
    portRcvSwitchRelayErrors: uint(16),
    portXmitDiscards: uint(16),
    portXmitConstraintErrors: uint(8),
    portRcvConstraintErrors: uint(8),
    counterSelect2: uint(8, hex),
    localLinkIntegrityErrors: uint(4),
    excessiveBufferOverrunErrors: uint(4),
    qp1Dropped: uint(16),
    vl15Dropped: uint(16),
    portXmitData: uint(32, words),
    portRcvData: uint(32, words),
    portXmitPkts: uint(32),
    portRcvPkts: uint(32),
    portXmitWait: uint(32, ticks),
  },
});

const counter = uint(64, { hex: false });

/** The same in 64 bits. ClassPortInfo says whether a port has those from `symbolErrorCounter` on. */
export const PortCountersExtended = struct({
  name: 'portCountersExtended',
  size: 184,
  doc: 'PortCountersExtended (IBA 16.1.4.11)',
  fields: {
    ...selectFields,
    counterSelect2: uint(32, hex),
    portXmitData: uint(64, { hex: false, ...words }),
    portRcvData: uint(64, { hex: false, ...words }),
    portXmitPkts: counter,
    portRcvPkts: counter,
    portUnicastXmitPkts: counter,
    portUnicastRcvPkts: counter,
    portMulticastXmitPkts: counter,
    portMulticastRcvPkts: counter,
    symbolErrorCounter: counter,
    linkErrorRecoveryCounter: counter,
    linkDownedCounter: counter,
    portRcvErrors: counter,
    portRcvRemotePhysicalErrors: counter,
    portRcvSwitchRelayErrors: counter,
    portXmitDiscards: counter,
    portXmitConstraintErrors: counter,
    portRcvConstraintErrors: counter,
    localLinkIntegrityErrors: counter,
    excessiveBufferOverrunErrors: counter,
    vl15Dropped: counter,
    portXmitWait: uint(64, { hex: false, ...ticks }),
    qp1Dropped: counter,
  },
});

/** A port's receive and relay errors, by cause. */
export const PortRcvErrorDetails = struct({
  name: 'portRcvErrorDetails',
  size: 16,
  doc: 'PortRcvErrorDetails (IBA 16.1.4.1)',
  fields: {
    ...selectFields,
    portLocalPhysicalErrors: uint(16),
    portMalformedPacketErrors: uint(16),
    portBufferOverrunErrors: uint(16),
    portDlidMappingErrors: uint(16),
    portVlMappingErrors: uint(16),
    portLoopingErrors: uint(16),
  },
});

/** The packets that a port did not send, by cause. */
export const PortXmitDiscardDetails = struct({
  name: 'portXmitDiscardDetails',
  size: 12,
  doc: 'PortXmitDiscardDetails (IBA 16.1.4.2)',
  fields: {
    ...selectFields,
    portInactiveDiscards: uint(16),
    portNeighborMtuDiscards: uint(16),
    portSwLifetimeLimitDiscards: uint(16),
    portSwHoqLifetimeLimitDiscards: uint(16),
  },
});
