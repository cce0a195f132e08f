// A port counts once, in `port.counters`. Each performance attribute is a view of those totals,
// shifted by whatever has been reset or set.
import { Vcrc } from '@ibkit/packet';
import type { Counter } from '../link/counters.js';
import { countWait } from '../link/transmit.js';
import type { Port } from '../model.js';
import { type ManagedPort, managed } from './managed.js';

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

type Totals = (name: Counter) => number;

const TOTALS: Readonly<Record<CounterName, (total: Totals) => number>> = {
  symbolErrorCounter: (total) => total('symbolErrors'),
  linkErrorRecoveryCounter: (total) => total('linkErrorRecoveries'),
  linkDownedCounter: (total) => total('linkDowns'),
  portRcvErrors: (total) => total('receiveErrors') + total('bufferOverruns'),
  portRcvRemotePhysicalErrors: (total) => total('remotePhysicalErrors'),
  portRcvSwitchRelayErrors: (total) => total('relayErrors'),
  portXmitDiscards: (total) => total('transmitDiscards'),
  portXmitConstraintErrors: (total) => total('transmitConstraintErrors'),
  portRcvConstraintErrors: (total) => total('receiveConstraintErrors'),
  localLinkIntegrityErrors: (total) => total('linkIntegrityErrors'),
  excessiveBufferOverrunErrors: (total) => total('excessiveOverruns'),
  vl15Dropped: (total) => total('vl15Dropped'),
  qp1Dropped: (total) => total('qp1Dropped'),
  portXmitWait: (total) => total('transmitWaitNs') / TICK_NS,
  portXmitData: (total) => words(total('transmittedBytes'), total('transmittedPackets')),
  portRcvData: (total) => words(total('receivedBytes'), total('receivedPackets')),
  portXmitPkts: (total) => total('transmittedPackets'),
  portRcvPkts: (total) => total('receivedPackets'),
  portUnicastXmitPkts: (total) =>
    total('transmittedPackets') - total('transmittedMulticastPackets'),
  portUnicastRcvPkts: (total) => total('receivedPackets') - total('receivedMulticastPackets'),
  portMulticastXmitPkts: (total) => total('transmittedMulticastPackets'),
  portMulticastRcvPkts: (total) => total('receivedMulticastPackets'),
};

/** Every counter that a port has. */
export const COUNTER_NAMES: readonly CounterName[] = Object.keys(TOTALS) as readonly CounterName[];

/** The counters of PortRcvErrorDetails and PortXmitDiscardDetails. */
const DETAILS = {
  portLocalPhysicalErrors: (total) => total('damaged'),
  portMalformedPacketErrors: (total) => total('receiveErrors') - total('damaged'),
  portBufferOverrunErrors: (total) => total('bufferOverruns'),
  portDlidMappingErrors: (total) => total('relayErrors') - total('noLane') - total('looping'),
  portVlMappingErrors: (total) => total('noLane'),
  portLoopingErrors: (total) => total('looping'),
  portInactiveDiscards: (total) => total('transmitDiscards') - total('tooLong') - total('tooOld'),
  portNeighborMtuDiscards: (total) => total('tooLong'),
  portSwHoqLifetimeLimitDiscards: (total) => total('tooOld'),
} satisfies Record<string, (total: Totals) => number>;

const EVERY_TOTAL = { ...TOTALS, ...DETAILS };

export type AnyCounter = keyof typeof EVERY_TOTAL;

export const EVERY_COUNTER = Object.keys(EVERY_TOTAL) as readonly AnyCounter[];

type Shifts = Record<CounterView, Partial<Record<AnyCounter, bigint>>>;

const shifts = new WeakMap<Port, Shifts>();

function totalsOf({ links, row }: ManagedPort): Totals {
  countWait(links, row);
  return (name) => links.counters.get(row, name);
}

function total(port: ManagedPort, name: AnyCounter): bigint {
  return BigInt(Math.floor(EVERY_TOTAL[name](totalsOf(port))));
}

/** Before it is cut to the width of a field. */
export function counterValue(port: ManagedPort, view: CounterView, name: AnyCounter): bigint {
  const value = total(port, name) + (shifts.get(port)?.[view][name] ?? 0n);
  return value < 0n ? 0n : value;
}

/** Sets it in one view, or in both. It counts on from there. */
export function setCounterValue(
  port: ManagedPort,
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

export function clearCounters(port: ManagedPort): void {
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
  const totals = totalsOf(managed(port));
  for (const [name, count] of TOTALS_IN_ORDER) {
    const value = isShifted ? Number(counterValue(managed(port), 'extended', name)) : count(totals);
    if (value > 0) values[name] = Math.floor(value);
  }
  return values;
}
