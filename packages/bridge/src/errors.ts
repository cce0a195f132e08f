import { IbkitError } from '@ibkit/codec';

/** The library cannot be built, or the socket cannot be used. The message is one line, safe to print. */
export class BridgeError extends IbkitError<'ERR_BRIDGE'> {
  /** Tells it from other errors. */
  override readonly name = 'BridgeError';

  constructor(message: string, options?: ErrorOptions) {
    super('ERR_BRIDGE', message, options);
  }
}

export const NO_DESCRIPTORS =
  'the emulator has run out of file descriptors; start it with a higher ulimit -n';

/** What to tell the user if a system call of this process failed for want of a file descriptor. */
export function descriptorShortage(error: unknown): string | undefined {
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (code === 'ENFILE') return 'the machine has run out of file descriptors; raise fs.file-max';
  return code === 'EMFILE' ? NO_DESCRIPTORS : undefined;
}
