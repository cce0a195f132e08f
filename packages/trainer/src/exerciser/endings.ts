import type { EndDelimiter } from '@ibkit/fabric';
import { InsertError } from '../constants.js';

/** By `IGP_InsertError`. */
const ENDINGS: readonly EndDelimiter[] = [
  'egp',
  'ebp',
  'slp',
  'sdp',
  'invalid',
  'disparity',
  'disparityBurst',
];

/** The 8b/10b codes of K29.7, K30.7, K28.2 and K27.7. The other disparity has each inverted. */
const DELIMITERS = new Map<number, EndDelimiter>([
  [0b101110_1000, 'egp'],
  [0b011110_1000, 'ebp'],
  [0b001111_0101, 'slp'],
  [0b110110_1000, 'sdp'],
]);

export function endingOf(insertError: number, codeGroup: number): EndDelimiter {
  if (insertError !== InsertError.InvalidCodeGroup) return ENDINGS[insertError]!;
  return DELIMITERS.get(codeGroup) ?? DELIMITERS.get(codeGroup ^ 0x3ff) ?? 'invalid';
}
