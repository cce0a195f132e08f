export const ExitStatus = {
  /** The run found a failure. */
  failure: 1,
  /** Bad usage, or a file that cannot be read or written. */
  badInput: 2,
} as const;

/** As a shell has it, a program that a signal ends has this plus the signal's number. */
export const SIGNAL_BASE = 128;
