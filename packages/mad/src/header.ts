import { reserved, struct, uint } from '@ibkit/codec';

/** Every MAD has this many bytes. */
export const MAD_SIZE = 256;

/** Values of `mgmtClass`. Vendors have 0x09 to 0x0f and 0x30 to 0x4f. */
export const MgmtClass = {
  lidRoutedSmp: 0x01,
  subnetAdministration: 0x03,
  performance: 0x04,
  baseboard: 0x05,
  deviceManagement: 0x06,
  communication: 0x07,
  snmp: 0x08,
  deviceAdministration: 0x10,
  bootInformation: 0x12,
  congestionControl: 0x21,
  directedSmp: 0x81,
} as const;

/** Values of `method`, which is the whole byte. From `getTable` on they are the SA's own. */
export const Method = {
  get: 0x01,
  set: 0x02,
  getResponse: 0x81,
  send: 0x03,
  trap: 0x05,
  report: 0x06,
  reportResponse: 0x86,
  trapRepress: 0x07,
  getTable: 0x12,
  getTableResponse: 0x92,
  getTraceTable: 0x13,
  getMulti: 0x14,
  getMultiResponse: 0x94,
  delete: 0x15,
  deleteResponse: 0x95,
} as const;

/** The `attributeId` values that mean the same in every class. */
export const CommonAttribute = { classPortInfo: 0x01, notice: 0x02, informInfo: 0x03 } as const;

/** Set in the `method` of a response. */
export const RESPONSE_BIT = 0x80;

/** Values of `status` (IBA 13.4.7). `busy`, `redirect` and a class's own high byte add to the rest. */
export const MadStatus = {
  ok: 0x00,
  busy: 0x01,
  redirect: 0x02,
  badVersion: 0x04,
  unsupportedMethod: 0x08,
  unsupportedAttribute: 0x0c,
  invalidValue: 0x1c,
} as const;

// Directed-route SMPs have their own fields between these two groups.
export const leadingFields = {
  baseVersion: uint(8),
  mgmtClass: uint(8, { hex: true, names: MgmtClass }),
  classVersion: uint(8),
  method: uint(8, { hex: true, names: Method }),
};

export const statusFields = {
  status: uint(16, { hex: true, names: MadStatus }),
  classSpecific: uint(16, { hex: true }),
};

export const trailingFields = {
  transactionId: uint(64),
  attributeId: uint(16, { hex: true }),
  reserved144: reserved(16),
  attributeModifier: uint(32),
};

/** The first 24 bytes of every MAD. */
export const MadHeader = struct({
  name: 'mad',
  size: 24,
  doc: 'Common MAD header (IBA 13.4.3)',
  fields: { ...leadingFields, ...statusFields, ...trailingFields },
});
