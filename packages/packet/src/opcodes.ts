import { EXTENDED_LAYOUTS } from './headers.js';
import { Opcode } from './opcode-numbers.js';

/** What an opcode says about its packet. */
export interface OpcodeInfo {
  readonly transport: 'rc' | 'ud';
  readonly operation: 'send' | 'write' | 'readRequest' | 'readResponse' | 'acknowledge';
  /** Whether the packet begins a message. */
  readonly first: boolean;
  /** Whether the packet ends a message. */
  readonly last: boolean;
  /** The headers between the BTH and the payload. */
  readonly headers: readonly ('deth' | 'reth' | 'aeth')[];
  /** Their size in bytes. */
  readonly headersSize: number;
}

type Row = [
  OpcodeInfo['transport'],
  OpcodeInfo['operation'],
  position: 'first' | 'middle' | 'last' | 'only',
  ...OpcodeInfo['headers'],
];

const ROWS: Record<keyof typeof Opcode, Row> = {
  rcSendFirst: ['rc', 'send', 'first'],
  rcSendMiddle: ['rc', 'send', 'middle'],
  rcSendLast: ['rc', 'send', 'last'],
  rcSendOnly: ['rc', 'send', 'only'],
  rcWriteFirst: ['rc', 'write', 'first', 'reth'],
  rcWriteMiddle: ['rc', 'write', 'middle'],
  rcWriteLast: ['rc', 'write', 'last'],
  rcWriteOnly: ['rc', 'write', 'only', 'reth'],
  rcReadRequest: ['rc', 'readRequest', 'only', 'reth'],
  rcReadResponseFirst: ['rc', 'readResponse', 'first', 'aeth'],
  rcReadResponseMiddle: ['rc', 'readResponse', 'middle'],
  rcReadResponseLast: ['rc', 'readResponse', 'last', 'aeth'],
  rcReadResponseOnly: ['rc', 'readResponse', 'only', 'aeth'],
  rcAcknowledge: ['rc', 'acknowledge', 'only', 'aeth'],
  udSendOnly: ['ud', 'send', 'only', 'deth'],
};

const BY_NUMBER: (OpcodeInfo | undefined)[] = Array.from({ length: 256 });
for (const [name, [transport, operation, position, ...headers]] of Object.entries(ROWS)) {
  BY_NUMBER[Opcode[name as keyof typeof Opcode]] = {
    transport,
    operation,
    first: position === 'first' || position === 'only',
    last: position === 'last' || position === 'only',
    headers,
    headersSize: headers.reduce((size, header) => size + EXTENDED_LAYOUTS[header].size, 0),
  };
}

/** Looks an opcode up; `undefined` if it is not in `Opcode`. */
export function describeOpcode(opcode: number): OpcodeInfo | undefined {
  return BY_NUMBER[opcode];
}
