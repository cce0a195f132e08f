export const ExitStatus = {
  /** The run found a failure. */
  failure: 1,
  /** Bad usage, or a file that cannot be read or written. */
  badInput: 2,
} as const;
