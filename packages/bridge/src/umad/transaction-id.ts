import { struct, uint } from '@ibkit/codec';
import { MadHeader } from '@ibkit/mad';

/** Linux writes into the high half whose request it is. The low half is the program's own. */
export const TransactionId = struct({
  name: 'transactionId',
  size: 8,
  fields: { owner: uint(32), own: uint(32) },
});

export const TID_AT = MadHeader.offsetOf('transactionId');
