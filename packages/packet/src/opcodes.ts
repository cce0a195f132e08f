import { EXTENDED_LAYOUTS, type ExtendedHeader } from './headers.js';
import { Opcode } from './opcode-numbers.js';

/** What an opcode says about its packet. */
export interface OpcodeDescription {
  /** A short title, such as `RC Write First`. */
  readonly name: string;
  /** The service that it belongs to. */
  readonly transport: 'rc' | 'uc' | 'rd' | 'ud' | 'xrc' | 'cnp';
  /** What the message does, whichever of its packets this is. */
  readonly operation:
    | 'send'
    | 'write'
    | 'readRequest'
    | 'readResponse'
    | 'acknowledge'
    | 'atomicAcknowledge'
    | 'compareSwap'
    | 'fetchAdd'
    | 'resync'
    | 'flush'
    | 'atomicWrite'
    | 'congestionNotification';
  /** Whether the packet begins a message. */
  readonly first: boolean;
  /** Whether the packet ends a message. */
  readonly last: boolean;
  /** The headers between the BTH and the payload. */
  readonly headers: readonly ExtendedHeader[];
  /** Their size in bytes. */
  readonly headersSize: number;
}

type Row = [
  title: string,
  OpcodeDescription['operation'],
  position: 'first' | 'middle' | 'last' | 'only',
  ...ExtendedHeader[],
];

/** The low five bits of an opcode mean the same in every transport that has them. */
const OPERATION_MASK = 0x1f;
const OPERATIONS: Record<number, Row> = {
  [Opcode.rcSendFirst]: ['Send First', 'send', 'first'],
  [Opcode.rcSendMiddle]: ['Send Middle', 'send', 'middle'],
  [Opcode.rcSendLast]: ['Send Last', 'send', 'last'],
  [Opcode.rcSendLastWithImmediate]: ['Send Last Immediate', 'send', 'last', 'immDt'],
  [Opcode.rcSendOnly]: ['Send Only', 'send', 'only'],
  [Opcode.rcSendOnlyWithImmediate]: ['Send Only Immediate', 'send', 'only', 'immDt'],
  [Opcode.rcWriteFirst]: ['Write First', 'write', 'first', 'reth'],
  [Opcode.rcWriteMiddle]: ['Write Middle', 'write', 'middle'],
  [Opcode.rcWriteLast]: ['Write Last', 'write', 'last'],
  [Opcode.rcWriteLastWithImmediate]: ['Write Last Immediate', 'write', 'last', 'immDt'],
  [Opcode.rcWriteOnly]: ['Write Only', 'write', 'only', 'reth'],
  [Opcode.rcWriteOnlyWithImmediate]: ['Write Only Immediate', 'write', 'only', 'reth', 'immDt'],
  [Opcode.rcReadRequest]: ['Read Request', 'readRequest', 'only', 'reth'],
  [Opcode.rcReadResponseFirst]: ['Read Response First', 'readResponse', 'first', 'aeth'],
  [Opcode.rcReadResponseMiddle]: ['Read Response Middle', 'readResponse', 'middle'],
  [Opcode.rcReadResponseLast]: ['Read Response Last', 'readResponse', 'last', 'aeth'],
  [Opcode.rcReadResponseOnly]: ['Read Response Only', 'readResponse', 'only', 'aeth'],
  [Opcode.rcAcknowledge]: ['Acknowledge', 'acknowledge', 'only', 'aeth'],
  [Opcode.rcAtomicAcknowledge]: [
    'Atomic Acknowledge',
    'atomicAcknowledge',
    'only',
    'aeth',
    'atomicAckEth',
  ],
  [Opcode.rcCompareSwap]: ['Compare Swap', 'compareSwap', 'only', 'atomicEth'],
  [Opcode.rcFetchAdd]: ['Fetch Add', 'fetchAdd', 'only', 'atomicEth'],
  [Opcode.rdResync & OPERATION_MASK]: ['Resync', 'resync', 'only'],
  [Opcode.rcSendLastWithInvalidate]: ['Send Last Invalidate', 'send', 'last', 'ieth'],
  [Opcode.rcSendOnlyWithInvalidate]: ['Send Only Invalidate', 'send', 'only', 'ieth'],
  [Opcode.rcFlush]: ['Flush', 'flush', 'only', 'feth', 'reth'],
  [Opcode.rcAtomicWrite]: ['Atomic Write', 'atomicWrite', 'only', 'reth'],
};

const RESPONSES: OpcodeDescription['operation'][] = [
  'readResponse',
  'acknowledge',
  'atomicAcknowledge',
];

/** By the high three bits, with the headers that come before those of the operation. */
const TRANSPORTS: [
  OpcodeDescription['transport'],
  ofRequests: ExtendedHeader[],
  ofResponses: ExtendedHeader[],
][] = [
  ['rc', [], []],
  ['uc', [], []],
  ['rd', ['rdeth', 'deth'], ['rdeth']],
  ['ud', ['deth'], []],
  ['cnp', [], []],
  ['xrc', ['xrceth'], []],
];

const CNPS: Record<number, Row> = {
  [Opcode.cnp]: ['CNP', 'congestionNotification', 'only'],
  [Opcode.roceCnp]: ['RoCE CNP', 'congestionNotification', 'only', 'cnp'],
};

const BY_NUMBER: (OpcodeDescription | undefined)[] = Array.from({ length: 256 });
for (const opcode of Object.values(Opcode)) {
  const [transport, ofRequests, ofResponses] = TRANSPORTS[opcode >> 5]!;
  const [title, operation, position, ...own] = CNPS[opcode] ?? OPERATIONS[opcode & OPERATION_MASK]!;
  const headers = [...(RESPONSES.includes(operation) ? ofResponses : ofRequests), ...own];
  BY_NUMBER[opcode] = {
    name: transport === 'cnp' ? title : `${transport.toUpperCase()} ${title}`,
    transport,
    operation,
    first: position === 'first' || position === 'only',
    last: position === 'last' || position === 'only',
    headers,
    headersSize: headers.reduce((size, header) => size + EXTENDED_LAYOUTS[header].size, 0),
  };
}

/** Looks an opcode up; `undefined` if it is not in `Opcode`. */
export function describeOpcode(opcode: number): OpcodeDescription | undefined {
  return BY_NUMBER[opcode];
}
