import { accessSync, constants, statSync } from 'node:fs';
import { Bench } from '../bench.js';
import { instance } from '../deletable.js';
import { fail } from '../error.js';
import { Binding } from './binding.js';
import { naming } from './file-errors.js';
import { TclGone, TclProcess } from './tcl-process.js';

/** What `runTcl` takes. */
export interface TclOptions {
  /** The exercisers that the script can connect to. */
  readonly bench: Bench;
  /** Its `argv`. */
  readonly args?: readonly string[] | undefined;
  /** More commands for it. An array that one returns becomes a list, and a plain object a dict. */
  readonly commands?: Readonly<Record<string, (...words: string[]) => unknown>> | undefined;
}

/**
 * Runs a script in `tclsh` on this process's input and output, and resolves to its exit status: 1
 * for an error that it does not catch. It blocks the thread while the script runs, and rejects with
 * an `IGCError` if the script or `tclsh` is missing.
 */
export async function runTcl(
  script: string,
  { bench, args = [], commands = {} }: TclOptions,
): Promise<number> {
  instance('bench', bench, Bench);
  naming(script, () => accessSync(script, constants.R_OK));
  if (statSync(script).isDirectory()) fail('E_FILE', `${script}: is a directory`);
  const tcl = TclProcess.start();
  try {
    new Binding(tcl, bench, commands).run(script, args);
  } catch (error) {
    if (!(error instanceof TclGone)) {
      await tcl.finish({ kill: true });
      throw error;
    }
  }
  return tcl.finish({ kill: false });
}
