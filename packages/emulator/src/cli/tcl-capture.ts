import { spawn } from 'node:child_process';
import { runInNewContext } from 'node:vm';
import type { Fabric } from '@ibkit/fabric';
import type { CaptureFile } from '../output/capture-file.js';

/** The capture of a script, which blocks this process, so that no listener hears of a signal. */
export class ScriptCapture {
  #isRunning = false;
  #failure: unknown;

  constructor(
    fabric: Fabric,
    private readonly capture: CaptureFile,
  ) {
    fabric.tap((packet, timeNs) => {
      try {
        capture.write(packet, timeNs);
        if (this.#isRunning) capture.flush();
      } catch (error) {
        // It waits for the end, out of the reach of the script's `catch`.
        this.#failure = error;
      }
    });
  }

  /** Runs the script, and ends the capture. Gives the exit status, or `undefined` at Ctrl-C. */
  async during(run: () => Promise<number>): Promise<number | undefined> {
    const { capture } = this;
    const { partialPath, path } = capture.file;
    const dismiss = partialPath ? settleAtExit(partialPath, path) : undefined;
    capture.endPrelude();
    this.#isRunning = true;
    let status: number | undefined;
    try {
      status = await untilInterrupted(run);
    } finally {
      dismiss?.();
      if (status === 0) capture.finish();
      else capture.abandon();
    }
    if (this.#failure) throw this.#failure;
    return status;
  }
}

/**
 * Gives the script's exit status, or `undefined` at Ctrl-C, since `vm` can break into the code that
 * it runs. It cannot end a read that begins just after the signal. Ctrl-C does, because it also ends
 * `tclsh`.
 */
async function untilInterrupted(run: () => Promise<number>): Promise<number | undefined> {
  try {
    return await runInNewContext('run()', { run }, { breakOnSigint: true, displayErrors: false });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ERR_SCRIPT_EXECUTION_INTERRUPTED' || code === 'EINTR') return undefined;
    throw error;
  }
}

const SETTLE =
  'read _; if [ -s "$1" ]; then command -p mv -f -- "$1" "$2"; else command -p rm -f -- "$1"; fi';

/**
 * Any other signal ends this process unheard. A shell waits for its input to close, and then gives
 * a capture that has packets its name. The returned function ends that shell.
 */
function settleAtExit(partialPath: string, path: string): () => void {
  const shell = spawn('/bin/sh', ['-c', SETTLE, 'sh', partialPath, path], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  shell.unref();
  return () => void shell.kill('SIGKILL');
}
