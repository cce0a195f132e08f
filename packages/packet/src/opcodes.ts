import { EXTENDED_LAYOUTS, type ExtendedHeader } from './headers.js';
import { DcOpcode, Opcode } from './opcode-numbers.js';

/** What an opcode says about its packet. */
export interface OpcodeDescription {
  /** A short title, such as `RC Write First`. */
  readonly name: string;
  /** The service that it belongs to. Only `opcodeOf` gives `dc` and `dcOrRd`. */
  readonly transport: 'rc' | 'uc' | 'rd' | 'ud' | 'xrc' | 'cnp' | 'dc' | 'dcOrRd';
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
    | 'connect'
    | 'disconnect'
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

function describe(
  transport: OpcodeDescription['transport'],
  [title, operation, position, ...own]: Row,
  leading: ExtendedHeader[],
): OpcodeDescription {
  const headers = [...leading, ...own];
  return {
    name: transport === 'cnp' ? title : `${transport.toUpperCase()} ${title}`,
    transport,
    operation,
    first: position === 'first' || position === 'only',
    last: position === 'last' || position === 'only',
    headers,
    headersSize: headers.reduce((size, header) => size + EXTENDED_LAYOUTS[header].size, 0),
  };
}

const BY_NUMBER: (OpcodeDescription | undefined)[] = Array.from({ length: 256 });
for (const opcode of Object.values(Opcode)) {
  const [transport, ofRequests, ofResponses] = TRANSPORTS[opcode >> 5]!;
  const row = CNPS[opcode] ?? OPERATIONS[opcode & OPERATION_MASK]!;
  BY_NUMBER[opcode] = describe(
    transport,
    row,
    RESPONSES.includes(row[1]) ? ofResponses : ofRequests,
  );
}

const DC_CONNECT = describe('dc', ['Connect', 'connect', 'only', 'dcceth'], ['dceth']);
const DC_DISCONNECT = describe('dc', ['Disconnect', 'disconnect', 'only'], ['dceth']);
const DC_BY_NUMBER = new Map(
  Object.values(DcOpcode).map((opcode) => [
    opcode,
    describe('dc', OPERATIONS[opcode & OPERATION_MASK]!, ['dceth']),
  ]),
);

/** What one of RD's opcodes means in DC, where the solicited bit makes a Connect a Disconnect. */
export function describeDcOpcode(opcode: number, solicited: boolean): OpcodeDescription {
  if (opcode === Opcode.rdResync) return solicited ? DC_DISCONNECT : DC_CONNECT;
  return DC_BY_NUMBER.get(opcode)!;
}

/** What an opcode says of a packet that may be DC or RD: its operation, but none of its headers. */
export function describeDcOrRdOpcode(opcode: number): OpcodeDescription {
  const rd = BY_NUMBER[opcode]!;
  const name = opcode === Opcode.rdResync ? 'DC Connect or RD Resync' : `DC or ${rd.name}`;
  return { ...rd, name, transport: 'dcOrRd', headers: [], headersSize: 0 };
}

/** Looks an opcode up; `undefined` if it is not in `Opcode`. */
export function describeOpcode(opcode: number): OpcodeDescription | undefined {
  return BY_NUMBER[opcode];
}
