// The MADs of the communication manager's class.
import type { Value } from '@ibkit/codec';
import { type CmReply, type CmRequest, MAD_SIZE, MadHeader, Method, MgmtClass } from '@ibkit/mad';

export const CLASS_VERSION = 2;
/** Where the message starts. */
export const DATA = MadHeader.size;

export type Request = Value<typeof CmRequest>;
export type Reply = Value<typeof CmReply>;

/** Values of `messageRejected` and `messageAcknowledged`. */
export const Subject = { request: 0, reply: 1, other: 2 } as const;

export function cmMad(attributeId: number, transactionId: bigint, message: Uint8Array): Uint8Array {
  const mad = new Uint8Array(MAD_SIZE);
  const kind = { baseVersion: 1, mgmtClass: MgmtClass.communication, classVersion: CLASS_VERSION };
  MadHeader.encode({ ...kind, method: Method.send, transactionId, attributeId }, mad);
  mad.set(message, DATA);
  return mad;
}
