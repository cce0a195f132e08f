// A port counts once, in `port.counters`. Each performance attribute is a view of those totals,
// shifted by whatever has been reset or set.
import { Vcrc } from '@ibkit/packet';
import type { Port } from '../port.js';
import { type PortTotals, timesCaused } from '../ports/counters.js';

/** A counter of the PortCounters or PortCountersExtended attribute. */
export type CounterName =
  | 'symbolErrorCounter'
  | 'linkErrorRecoveryCounter'
  | 'linkDownedCounter'
  | 'portRcvErrors'
  | 'portRcvRemotePhysicalErrors'
  | 'portRcvSwitchRelayErrors'
  | 'portXmitDiscards'
  | 'portXmitConstraintErrors'
  | 'portRcvConstraintErrors'
  | 'localLinkIntegrityErrors'
  | 'excessiveBufferOverrunErrors'
  | 'vl15Dropped'
  | 'qp1Dropped'
  | 'portXmitWait'
  | 'portXmitData'
  | 'portRcvData'
  | 'portXmitPkts'
  | 'portRcvPkts'
  | 'portUnicastXmitPkts'
  | 'portUnicastRcvPkts'
  | 'portMulticastXmitPkts'
  | 'portMulticastRcvPkts';

export type CounterView = 'basic' | 'extended';

/** PortXmitWait's unit: a symbol at the slowest speed. */
const TICK_NS = 4;

/** Data is counted in words, from the LRH through the ICRC. */
const words = (bytes: number, packets: number): number =>
  Math.max(0, bytes - Vcrc.size * packets) / 4;

const TOTALS: Readonly<Record<CounterName, (totals: PortTotals) => number>> = {
  symbolErrorCounter: (totals) => totals.symbolErrors,
  linkErrorRecoveryCounter: (totals) => totals.linkErrorRecoveries,
  linkDownedCounter: (totals) => totals.linkDowns,
  portRcvErrors: (totals) => totals.receiveErrors + totals.bufferOverruns,
  portRcvRemotePhysicalErrors: (totals) => totals.remotePhysicalErrors,
  portRcvSwitchRelayErrors: (totals) => totals.relayErrors,
  portXmitDiscards: (totals) => totals.transmitDiscards,
  portXmitConstraintErrors: (totals) => totals.transmitConstraintErrors,
  portRcvConstraintErrors: (totals) => totals.receiveConstraintErrors,
  localLinkIntegrityErrors: (totals) => totals.linkIntegrityErrors,
  excessiveBufferOverrunErrors: (totals) => totals.excessiveOverruns,
  vl15Dropped: (totals) => totals.vl15Dropped,
  qp1Dropped: (totals) => totals.qp1Dropped,
  portXmitWait: (totals) => totals.transmitWaitNs / TICK_NS,
  portXmitData: (totals) => words(totals.transmittedBytes, totals.transmittedPackets),
  portRcvData: (totals) => words(totals.receivedBytes, totals.receivedPackets),
  portXmitPkts: (totals) => totals.transmittedPackets,
  portRcvPkts: (totals) => totals.receivedPackets,
  portUnicastXmitPkts: (totals) => totals.transmittedPackets - totals.transmittedMulticastPackets,
  portUnicastRcvPkts: (totals) => totals.receivedPackets - totals.receivedMulticastPackets,
  portMulticastXmitPkts: (totals) => totals.transmittedMulticastPackets,
  portMulticastRcvPkts: (totals) => totals.receivedMulticastPackets,
};

/** Every counter that a port has. */
export const COUNTER_NAMES: readonly CounterName[] = Object.keys(TOTALS) as readonly CounterName[];

/** The counters of PortRcvErrorDetails and PortXmitDiscardDetails. */
const DETAILS = {
  portLocalPhysicalErrors: (totals) => timesCaused(totals, 'damaged'),
  portMalformedPacketErrors: (totals) => totals.receiveErrors - timesCaused(totals, 'damaged'),
  portBufferOverrunErrors: (totals) => totals.bufferOverruns,
  portDlidMappingErrors: (totals) =>
    totals.relayErrors - timesCaused(totals, 'noLane') - timesCaused(totals, 'looping'),
  portVlMappingErrors: (totals) => timesCaused(totals, 'noLane'),
  portLoopingErrors: (totals) => timesCaused(totals, 'looping'),
  portInactiveDiscards: (totals) =>
    totals.transmitDiscards - timesCaused(totals, 'tooLong') - timesCaused(totals, 'tooOld'),
  portNeighborMtuDiscards: (totals) => timesCaused(totals, 'tooLong'),
  portSwHoqLifetimeLimitDiscards: (totals) => timesCaused(totals, 'tooOld'),
} satisfies Record<string, (totals: PortTotals) => number>;

const EVERY_TOTAL = { ...TOTALS, ...DETAILS };

export type AnyCounter = keyof typeof EVERY_TOTAL;

export const EVERY_COUNTER = Object.keys(EVERY_TOTAL) as readonly AnyCounter[];

type Shifts = Record<CounterView, Partial<Record<AnyCounter, bigint>>>;

const shifts = new WeakMap<Port, Shifts>();

function total(port: Port, name: AnyCounter): bigint {
  port.channel?.countWait();
  return BigInt(Math.floor(EVERY_TOTAL[name](port.counters)));
}

/** Before it is cut to the width of a field. */
export function counterValue(port: Port, view: CounterView, name: AnyCounter): bigint {
  const value = total(port, name) + (shifts.get(port)?.[view][name] ?? 0n);
  return value < 0n ? 0n : value;
}

/** Sets it in one view, or in both. It counts on from there. */
export function setCounterValue(
  port: Port,
  name: AnyCounter,
  value: bigint,
  view?: CounterView,
): void {
  const shift = value - total(port, name);
  if (shift === 0n && !shifts.has(port)) return;
  const ofPort = shifts.get(port) ?? { basic: {}, extended: {} };
  shifts.set(port, ofPort);
  if (view !== 'extended') ofPort.basic[name] = shift;
  if (view !== 'basic') ofPort.extended[name] = shift;
}

export function clearCounters(port: Port): void {
  for (const name in EVERY_TOTAL) setCounterValue(port, name as AnyCounter, 0n);
}

const TOTALS_IN_ORDER = COUNTER_NAMES.map((name) => [name, TOTALS[name]] as const);
const NOTHING_COUNTED = Object.fromEntries(COUNTER_NAMES.map((name) => [name, 0])) as Record<
  CounterName,
  number
>;

/** What a Get of PortCountersExtended would find at a port, without sending one. */
export function readCounters(port: Port): Record<CounterName, number> {
  const values = { ...NOTHING_COUNTED };
  const isShifted = shifts.has(port);
  port.channel?.countWait();
  for (const [name, count] of TOTALS_IN_ORDER) {
    const value = isShifted ? Number(counterValue(port, 'extended', name)) : count(port.counters);
    if (value > 0) values[name] = Math.floor(value);
  }
  return values;
}
