import type { Layout } from '@ibkit/codec';
import {
  PerformanceAttribute,
  PortCounters,
  PortCountersExtended,
  PortRcvErrorDetails,
  PortXmitDiscardDetails,
} from '@ibkit/mad';
import type { AnyCounter, CounterName, CounterView } from './counter-views.js';

const ERRORS: readonly CounterName[] = [
  'symbolErrorCounter',
  'linkErrorRecoveryCounter',
  'linkDownedCounter',
  'portRcvErrors',
  'portRcvRemotePhysicalErrors',
  'portRcvSwitchRelayErrors',
  'portXmitDiscards',
  'portXmitConstraintErrors',
  'portRcvConstraintErrors',
  'localLinkIntegrityErrors',
  'excessiveBufferOverrunErrors',
  'vl15Dropped',
];
const TRAFFIC: readonly CounterName[] = [
  'portXmitData',
  'portRcvData',
  'portXmitPkts',
  'portRcvPkts',
];
const BY_CAST: readonly CounterName[] = [
  'portUnicastXmitPkts',
  'portUnicastRcvPkts',
  'portMulticastXmitPkts',
  'portMulticastRcvPkts',
];
const LATER: readonly CounterName[] = ['portXmitWait', 'qp1Dropped'];

export interface CounterAttribute {
  readonly view: CounterView;
  readonly layout: Layout;
  /** The counter of each bit of `counterSelect` and of `counterSelect2`, from bit 0. */
  readonly selects: readonly (readonly (AnyCounter | undefined)[])[];
}

export const COUNTER_ATTRIBUTES: Readonly<Record<number, CounterAttribute>> = {
  [PerformanceAttribute.portCounters]: {
    view: 'basic',
    layout: PortCounters,
    selects: [[...ERRORS, ...TRAFFIC], LATER],
  },
  [PerformanceAttribute.portCountersExtended]: {
    view: 'extended',
    layout: PortCountersExtended,
    selects: [
      [...TRAFFIC, ...BY_CAST],
      [...ERRORS, ...LATER],
    ],
  },
  [PerformanceAttribute.portRcvErrorDetails]: {
    view: 'basic',
    layout: PortRcvErrorDetails,
    selects: [
      [
        'portLocalPhysicalErrors',
        'portMalformedPacketErrors',
        'portBufferOverrunErrors',
        'portDlidMappingErrors',
        'portVlMappingErrors',
        'portLoopingErrors',
      ],
    ],
  },
  [PerformanceAttribute.portXmitDiscardDetails]: {
    view: 'basic',
    layout: PortXmitDiscardDetails,
    // No packet is discarded for a switch's lifetime.
    selects: [
      [
        'portInactiveDiscards',
        'portNeighborMtuDiscards',
        undefined,
        'portSwHoqLifetimeLimitDiscards',
      ],
    ],
  },
};
