import { CodecError, type Input, type Layout, type Value } from '@ibkit/codec';
import { classOf } from './classes.js';
import { CommonAttribute, MAD_SIZE, MadHeader } from './header.js';
import {
  ClassNotice,
  GenericNotice,
  GenericSmpNotice,
  VendorNotice,
  VendorSmpNotice,
} from './notice.js';
import { parseMad } from './parse.js';
import { TRAP_DETAILS } from './trap-details.js';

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
 * Reads a notice from a whole MAD, or from its data: an SMP's 64 bytes, or 80 or more, which include
 * `issuerGid`. Throws a `CodecError` for too few bytes, or for a MAD that holds no notice.
 */
export function decodeNotice(data: Uint8Array): Notice {
  const { layout, offset } = isMad(data) ? findInMad(data) : { layout: layoutOf(data), offset: 0 };
  const notice: Record<string, unknown> = layout.decode(data, offset);
  const isKnown = layout !== ClassNotice && (notice.trapNumber as number) in TRAP_DETAILS;
  if (!notice.isGeneric || isKnown) return notice as Notice;
  const { trapNumber, ...rest } = notice;
  return { ...rest, unknownTrapNumber: trapNumber } as Notice;
}

/** The inverse of `decodeNotice`: 80 bytes if the notice has an `issuerGid`, or else an SMP's 64. */
export function encodeNotice(
  notice: Notice | Input<typeof GenericNotice> | Input<typeof VendorNotice>,
): Uint8Array {
  const { isGeneric, vendorId, deviceId, issuerGid } = notice as Input<typeof VendorNotice>;
  const layout = pick(isGeneric ?? (vendorId ?? deviceId) === undefined, issuerGid !== undefined);
  return layout.encode(notice as Input<Layout>);
}

function pick(isGeneric: boolean, hasGid: boolean): Layout {
  if (isGeneric) return hasGid ? GenericNotice : GenericSmpNotice;
  return hasGid ? VendorNotice : VendorSmpNotice;
}

function layoutOf(data: Uint8Array): Layout {
  return pick(GenericSmpNotice.get.isGeneric(data), data.length >= GenericNotice.size);
}

/** A vendor's urgent notice starts as a MAD does, so a length that a MAD's data has counts as data. */
function isMad(bytes: Uint8Array): boolean {
  if (bytes?.length >= MAD_SIZE) return true;
  if (!(bytes?.length > GenericNotice.size) || MadHeader.get.baseVersion(bytes) !== 1) return false;
  return (
    MadHeader.get.attributeId(bytes) === CommonAttribute.notice &&
    !DATA_SIZES.includes(bytes.length) &&
    CommonAttribute.notice in classOf(MadHeader.get.mgmtClass(bytes)).attributes
  );
}

/** What follows the headers in each class that has notices, but for an SMP. */
const DATA_SIZES = [192, 200, 216, 232];

function findInMad(bytes: Uint8Array): { layout: Layout; offset: number } {
  const refuse = (reason: string): never => {
    throw new CodecError('notice', 0, reason);
  };
  if (MadHeader.get.baseVersion(bytes) !== 1) {
    refuse(`${bytes.length} bytes are too many for a notice, and do not start with a MAD's header`);
  }
  const { layers, className, methodName, attributeName, problem } = parseMad(bytes);
  return (
    layers.find(({ name }) => name === 'notice') ??
    refuse(
      problem?.message ??
        `this MAD is a ${className}${methodName}(${attributeName}), with no notice`,
    )
  );
}
