import { looksLikeErf } from './erf.js';
import { looksLikePcap } from './pcap.js';
import { looksLikePcapng } from './pcapng-reader.js';

/** A capture file's format. */
export type CaptureFormat = 'pcap' | 'pcapng' | 'erf';

/** The bytes of a file's start that `detectCapture` looks at. */
export const DETECTION_SIZE = 16;

/** The format of the capture that starts with these bytes, if it is one. */
export function detectCapture(start: Uint8Array): CaptureFormat | undefined {
  if (looksLikePcap(start)) return 'pcap';
  if (looksLikePcapng(start)) return 'pcapng';
  return looksLikeErf(start) ? 'erf' : undefined;
}
