import { spawn } from 'node:child_process';
import type { Fabric } from '@ibkit/fabric';
import type { CaptureFile } from '../files/capture-file.js';

/** Returns what finishes the capture. A failure to write waits until then, out of the script's reach. */
export function recordTo(fabric: Fabric, capture: CaptureFile): () => void {
  if (capture.partialPath) removeAtExit(capture.partialPath);
  let failure: unknown;
  fabric.tap((packet, timeNs) => {
    try {
      capture.write(packet, timeNs);
    } catch (error) {
      failure = error;
    }
  });
  return () => {
    if (failure) throw failure;
    capture.finish();
  };
}

/** A script blocks this process, which so can handle no signal. A shell waits for its input to close. */
function removeAtExit(path: string): void {
  spawn('/bin/sh', ['-c', 'read _; command -p rm -f -- "$1"', 'sh', path], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  }).unref();
}
