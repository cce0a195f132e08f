import { reserved, struct, uint } from '@ibkit/codec';

/** Every MAD has this many bytes. */
export const MAD_SIZE = 256;

/** Values of `mgmtClass`. */
export const MgmtClass = { lidRoutedSmp: 0x01, directedSmp: 0x81 } as const;

/** Values of `method`, which is the whole byte. */
export const Method = { get: 0x01, set: 0x02, getResponse: 0x81 } as const;

/** Set in the `method` of a response. */
export const RESPONSE_BIT = 0x80;

/** Values of `status` (IBA 13.4.7). */
export const MadStatus = {
  ok: 0x00,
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
