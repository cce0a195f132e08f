// What the builders refuse, so that nothing given to them is ignored.
import { checkKeys, type KeyTable } from '@ibkit/codec';
import { EXTENDED_LAYOUTS } from './headers.js';
import type { TransportHeaders } from './write-transport.js';

export const TRANSPORT_KEYS: KeyTable<TransportHeaders> = { bth: 0, ...EXTENDED_LAYOUTS };

/** What a parser says about a packet, beside its headers. A parsed packet can so be built again. */
const REMARKS = { layers: 0, transport: 0, payloadOffset: 0, payloadLength: 0, problem: 0 };

/** Makes the check of one builder's input. The codec checks the keys inside each header. */
export function inputCheck<Input extends object>(
  subject: string,
  keys: KeyTable<Input>,
): (input: Input & { readonly payload?: unknown }) => void {
  const known = { ...keys, ...REMARKS };
  return (input) => {
    checkKeys(subject, input, known);
    const { payload } = input;
    // Copying text or wider numbers into the packet would lose them.
    const isBytes = (payload as Uint8Array)?.BYTES_PER_ELEMENT === 1 || Array.isArray(payload);
    if (payload && !isBytes) throw new TypeError(`${subject}: the payload must be a Uint8Array`);
  };
}
