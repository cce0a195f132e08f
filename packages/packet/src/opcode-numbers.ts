/** The values of `bth.opcode` (IBA 9.2.1). */
export const Opcode = {
  rcSendFirst: 0x00,
  rcSendMiddle: 0x01,
  rcSendLast: 0x02,
  rcSendOnly: 0x04,
  rcWriteFirst: 0x06,
  rcWriteMiddle: 0x07,
  rcWriteLast: 0x08,
  rcWriteOnly: 0x0a,
  rcReadRequest: 0x0c,
  rcReadResponseFirst: 0x0d,
  rcReadResponseMiddle: 0x0e,
  rcReadResponseLast: 0x0f,
  rcReadResponseOnly: 0x10,
  rcAcknowledge: 0x11,
  udSendOnly: 0x64,
} as const;
