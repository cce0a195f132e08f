/**
 * What a port has carried and dropped since the fabric was made. Bytes run from the LRH through the
 * VCRC. These never saturate, and no MAD resets them: `readCounters` gives what a MAD would read.
 */
export interface PortTotals {
  /** Packets sent, SMPs included and link packets not. */
  transmittedPackets: number;
  /** Their bytes. */
  transmittedBytes: number;
  /** Those of them that went to a multicast LID. */
  transmittedMulticastPackets: number;
  /** Packets received, SMPs included and link packets not. */
  receivedPackets: number;
  /** Their bytes. */
  receivedBytes: number;
  /** Those of them that went to a multicast LID. */
  receivedMulticastPackets: number;
  /** Time with packets to send and no credit for them, up to the last try. */
  transmitWaitNs: number;
  /** Packets that could not be sent: the link was not active, they were too long or too old. */
  transmitDiscards: number;
  /** Packets that arrived damaged, malformed or in a state that does not take them. */
  receiveErrors: number;
  /** Packets that their sender had marked as bad. */
  remotePhysicalErrors: number;
  /** Packets for which a switch had no route or no lane. */
  relayErrors: number;
  /** Packets that came without credit and found no room. */
  bufferOverruns: number;
  /** Packets that a switch's partition or raw filter kept from leaving. */
  transmitConstraintErrors: number;
  /** Packets that it kept from entering. */
  receiveConstraintErrors: number;
  /** Symbols that arrived damaged. */
  symbolErrors: number;
  /** Times that the link recovered from errors without going down. */
  linkErrorRecoveries: number;
  /** Times that it went down. */
  linkDowns: number;
  /** Times that damaged packets passed the port's threshold. */
  linkIntegrityErrors: number;
  /** How often buffer overruns passed the port's threshold (ExcessiveBufferOverrunErrors). */
  excessiveOverruns: number;
  /** Packets on the management lane that were no SMP, or that had nowhere to go. */
  vl15Dropped: number;
  /** Packets for QP 1 that were no MAD, or had a wrong key. */
  qp1Dropped: number;
  /**
   * Packets that vanished where no MAD's counter shows it: a `drop` fault took them as this port sent
   * them, or they arrived here and the node has no device.
   */
  vanishedPackets: number;
}

/** The causes behind `receiveErrors`, `relayErrors` and `transmitDiscards` that are counted apart. */
export type Cause = 'damaged' | 'noLane' | 'looping' | 'tooLong' | 'tooOld';

const causes = new WeakMap<PortTotals, Partial<Record<Cause, number>>>();

export function countCause(counters: PortTotals, cause: Cause): void {
  const counts = causes.get(counters) ?? {};
  counts[cause] = (counts[cause] ?? 0) + 1;
  causes.set(counters, counts);
}

export function timesCaused(counters: PortTotals, cause: Cause): number {
  return causes.get(counters)?.[cause] ?? 0;
}

/** The packets that were thrown away at a port, for any reason. */
export function droppedAt(counters: PortTotals): number {
  return (
    counters.transmitDiscards +
    counters.receiveErrors +
    counters.remotePhysicalErrors +
    counters.relayErrors +
    counters.bufferOverruns +
    counters.transmitConstraintErrors +
    counters.receiveConstraintErrors +
    counters.vl15Dropped +
    counters.qp1Dropped +
    counters.vanishedPackets
  );
}

export function zeroCounters(): PortTotals {
  return {
    transmittedPackets: 0,
    transmittedBytes: 0,
    transmittedMulticastPackets: 0,
    receivedPackets: 0,
    receivedBytes: 0,
    receivedMulticastPackets: 0,
    transmitWaitNs: 0,
    transmitDiscards: 0,
    receiveErrors: 0,
    remotePhysicalErrors: 0,
    relayErrors: 0,
    bufferOverruns: 0,
    transmitConstraintErrors: 0,
    receiveConstraintErrors: 0,
    symbolErrors: 0,
    linkErrorRecoveries: 0,
    linkDowns: 0,
    linkIntegrityErrors: 0,
    excessiveOverruns: 0,
    vl15Dropped: 0,
    qp1Dropped: 0,
    vanishedPackets: 0,
  };
}
