import { IbkitError } from '@ibkit/codec';

/** A management request that was refused, or got no answer. */
export class ManagementError extends IbkitError<'ERR_MANAGEMENT'> {
  /** Tells it from other errors. */
  override readonly name = 'ManagementError';

  constructor(
    message: string,
    /** That of the response; `undefined` if none came. */
    readonly status?: number,
  ) {
    super('ERR_MANAGEMENT', message);
  }
}
