import { spawn } from 'node:child_process';
import { runInNewContext } from 'node:vm';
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

/**
 * Gives the script's exit status, or `undefined` at Ctrl-C. A script blocks this process, so no
 * listener would hear of the signal, but `vm` can break into the code that it runs. It cannot end
 * a read that begins just after the signal. Ctrl-C does, because it also ends `tclsh`.
 */
export async function untilInterrupted(run: () => Promise<number>): Promise<number | undefined> {
  try {
    return await runInNewContext('run()', { run }, { breakOnSigint: true, displayErrors: false });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ERR_SCRIPT_EXECUTION_INTERRUPTED' || code === 'EINTR') return undefined;
    throw error;
  }
}

/** Any other signal ends this process unheard. A shell waits for its input to close. */
function removeAtExit(path: string): void {
  spawn('/bin/sh', ['-c', 'read _; command -p rm -f -- "$1"', 'sh', path], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  }).unref();
}
