/** The send opcodes that every family numbers alike. */
export const COMMON_OPCODES = {
  nop: 0x00,
  write: 0x08,
  writeWithImmediate: 0x09,
  send: 0x0a,
  sendWithImmediate: 0x0b,
  read: 0x10,
  compareSwap: 0x11,
  fetchAdd: 0x12,
  bindWindow: 0x18,
} as const;

/** Those of ConnectX and all its successors. */
export const CONNECTX_OPCODES = {
  ...COMMON_OPCODES,
  sendWithInvalidate: 0x01,
  lso: 0x0e,
  maskedCompareSwap: 0x14,
  maskedFetchAdd: 0x15,
  fastRegister: 0x19,
  localInvalidate: 0x1b,
  configure: 0x1f,
} as const;
