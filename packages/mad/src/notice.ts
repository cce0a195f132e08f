import { bytes, flag, reserved, struct, uint, type Value, variant } from '@ibkit/codec';
import { gid } from '@ibkit/packet';
import { DETAILS_SIZE, TRAP_DETAILS } from './trap-details.js';
import { TRAP_NAMES } from './traps.js';
import { hex, timeout } from './words.js';

const TYPES = { fatal: 0, urgent: 1, security: 2, subnetManagement: 3, informational: 4 };
const PRODUCERS = { adapter: 1, switch: 2, router: 3, classManager: 4 };

const kindFields = {
  isGeneric: flag({ doc: "The specification's, not a vendor's" }),
  type: uint(7, { names: { ...TYPES, empty: 0x7f } }),
};

const issuerFields = {
  issuerLid: uint(16),
  toggle: flag(),
  count: uint(15, { doc: 'Notices still queued' }),
};

const genericFields = {
  ...kindFields,
  producerType: uint(24, { names: PRODUCERS }),
  trapNumber: uint(16, { names: TRAP_NAMES }),
  ...issuerFields,
  details: variant('trapNumber', TRAP_DETAILS),
};

const vendorFields = {
  ...kindFields,
  vendorId: uint(24, hex),
  deviceId: uint(16, hex),
  ...issuerFields,
  details: bytes(DETAILS_SIZE),
};

/** A notice with `isGeneric` set, as the SA reports it. `decodeNotice` reads any kind. */
export const GenericNotice = struct({
  name: 'notice',
  size: 80,
  doc: 'Notice (IBA 13.4.8.2)',
  fields: { ...genericFields, issuerGid: gid() },
});

/** A notice with `isGeneric` set, as an SMP carries it. */
export const GenericSmpNotice = struct({
  name: 'smpNotice',
  size: 64,
  doc: "Notice in an SMP, which has no room for the issuer's GID (IBA 14.2.5.1)",
  fields: genericFields,
});

/** A notice with `isGeneric` clear, as the SA reports it. */
export const VendorNotice = struct({
  name: 'vendorNotice',
  size: 80,
  doc: "A vendor's Notice (IBA 13.4.8.2)",
  fields: { ...vendorFields, issuerGid: gid() },
});

/** A notice with `isGeneric` clear, as an SMP carries it. */
export const VendorSmpNotice = struct({
  name: 'vendorSmpNotice',
  size: 64,
  doc: "A vendor's Notice in an SMP (IBA 14.2.5.1)",
  fields: vendorFields,
});

// Other classes number their traps for themselves: the baseboard's 259 is a bad B_Key.
export const ClassNotice = struct({
  name: 'classNotice',
  size: 80,
  doc: 'Notice of a class other than subnet management and administration (IBA 13.4.8.2)',
  fields: {
    ...genericFields,
    trapNumber: uint(16),
    details: bytes(DETAILS_SIZE),
    issuerGid: gid(),
  },
});

/**
 * Any notice. Comparing `trapNumber` narrows `details`, because only the traps whose details are
 * known have one: another generic trap has `unknownTrapNumber`, and a vendor's has `deviceId`.
 */
export type Notice = { issuerGid?: Uint8Array } & (
  | (Exclude<Value<typeof GenericSmpNotice>, { details: Uint8Array }> & { isGeneric: true })
  | (Omit<Extract<Value<typeof GenericSmpNotice>, { details: Uint8Array }>, 'trapNumber'> & {
      isGeneric: true;
      trapNumber?: undefined;
      unknownTrapNumber: number;
    })
  | (Value<typeof VendorSmpNotice> & { isGeneric: false; trapNumber?: undefined })
);

/**
 * Reads the notice that `data` starts with: an SMP's 64 bytes of `data`, or 80 bytes or more, which
 * include `issuerGid`. Throws a `CodecError` if there are fewer than 64.
 */
export function decodeNotice(data: Uint8Array): Notice {
  const hasGid = data.length >= GenericNotice.size;
  if (!GenericSmpNotice.get.isGeneric(data)) {
    return (hasGid ? VendorNotice : VendorSmpNotice).decode(data) as Notice;
  }
  const notice = (hasGid ? GenericNotice : GenericSmpNotice).decode(data);
  if (notice.trapNumber in TRAP_DETAILS) return notice as Notice;
  const { trapNumber, ...rest } = notice;
  return { ...rest, unknownTrapNumber: trapNumber } as Notice;
}

/** A subscription to notices. */
export const InformInfo = struct({
  name: 'informInfo',
  size: 36,
  doc: 'InformInfo (IBA 13.4.8.3)',
  fields: {
    gid: gid(),
    lidRangeBegin: uint(16, { names: { all: 0xffff } }),
    lidRangeEnd: uint(16),
    reserved160: reserved(16),
    isGeneric: uint(8),
    subscribe: uint(8, { doc: '0 ends the subscription' }),
    type: uint(16, { names: { ...TYPES, all: 0xffff } }),
    trapNumber: uint(16, { names: { all: 0xffff }, doc: 'Or the device ID, if not generic' }),
    qpn: uint(24, hex),
    reserved248: reserved(3),
    respTimeValue: uint(5, timeout),
    reserved256: reserved(8),
    producerType: uint(24, { names: { all: 0xffffff }, doc: 'Or the vendor ID, if not generic' }),
  },
});
