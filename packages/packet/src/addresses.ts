// The text forms of addresses.
import { bytes, type Field, type FieldOptions, IbkitError } from '@ibkit/codec';

/** Unicast LIDs run from 1 to this. */
export const MAX_UNICAST_LID = 0xbfff;

/** The LID that any port accepts, used by directed-route SMPs. */
export const PERMISSIVE_LID = 0xffff;

/** The GID prefix with which a port powers on, and to which it always answers: `fe80::/64`. */
export const LINK_LOCAL_PREFIX = 0xfe80_0000_0000_0000n;

const GID_GROUPS = 8;
const LONGEST_QUOTE = 60;

/** Text that is not the kind of address that was asked for. */
export class AddressError extends IbkitError<'ERR_ADDRESS'> {
  /** Tells it from other errors. */
  override readonly name = 'AddressError';

  constructor(text: string, kind: string, reason: string) {
    const quote = text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text;
    super('ERR_ADDRESS', `"${quote}" is not ${kind}: ${reason}`);
  }
}

/** A unicast LID in decimal; a multicast or the permissive LID in hexadecimal, as in `0xc001`. */
export function formatLid(lid: number): string {
  return lid > MAX_UNICAST_LID ? `0x${lid.toString(16)}` : String(lid);
}

/** Reads a LID in decimal or, after `0x`, in hexadecimal. Throws an `AddressError`. */
export function parseLid(text: string): number {
  const lid = /^(\d+|0x[\da-f]+)$/i.test(text.trim()) ? Number(text) : Number.NaN;
  if (lid <= PERMISSIVE_LID) return lid;
  throw new AddressError(text, 'a LID', 'expected a number from 0 to 65535 (0xffff)');
}

/** What a LID's number does not tell at a glance; nothing for a unicast LID. */
export function lidKind(lid: number): string {
  if (lid <= MAX_UNICAST_LID) return '';
  return lid === PERMISSIVE_LID ? 'permissive' : `multicast ${formatLid(lid)}`;
}

/** A GUID as `ibstat` prints it: `0x0002c9030001e3f1`. */
export function formatGuid(guid: bigint): string {
  return `0x${guid.toString(16).padStart(16, '0')}`;
}

const GUID_FORMS = /^((0x)?[\da-f]{1,16}|[\da-f]{4}(:[\da-f]{4}){3}|[\da-f]{2}(:[\da-f]{2}){7})$/i;

/**
 * Reads a GUID, which is always hexadecimal: with or without `0x`, or with colons between its four
 * words (as in sysfs) or its eight bytes. Throws an `AddressError`.
 */
export function parseGuid(text: string): bigint {
  const trimmed = text.trim();
  if (GUID_FORMS.test(trimmed)) return BigInt(`0x${trimmed.replace(/^0x|:/gi, '')}`);
  throw new AddressError(text, 'a GUID', 'expected 0x0002c9030001e3f1 or 0002:c903:0001:e3f1');
}

/** The 16 bytes of a port's GID: its subnet's prefix, then one of its GUIDs. */
export function buildGid(prefix: bigint, guid: bigint): Uint8Array {
  const view = new DataView(new ArrayBuffer(2 * GID_GROUPS));
  view.setBigUint64(0, prefix);
  view.setBigUint64(8, guid);
  return new Uint8Array(view.buffer);
}

/** A GID or an IPv6 address in its shortest form (RFC 5952): `fe80::2:c903:1:e3f1`, `::ffff:10.0.0.1`. */
export function formatGid(gid: Uint8Array): string {
  const group = (i: number): number => (gid[2 * i]! << 8) | gid[2 * i + 1]!;
  let gapStart = -1;
  let gapLength = 1;
  for (let i = 0, zeros = 0; i < GID_GROUPS; i++) {
    zeros = group(i) === 0 ? zeros + 1 : 0;
    if (zeros > gapLength) {
      gapStart = i + 1 - zeros;
      gapLength = zeros;
    }
  }
  if (gapStart === 0 && gapLength === 5 && group(5) === 0xffff) {
    return `::ffff:${formatIpv4((group(6) << 16) | group(7))}`;
  }
  let text = '';
  for (let i = 0; i < GID_GROUPS; i++) {
    if (i === gapStart) {
      text += i === 0 ? '::' : ':';
      i += gapLength - 1;
    } else {
      text += group(i).toString(16) + (i < GID_GROUPS - 1 ? ':' : '');
    }
  }
  return text;
}

/**
 * Reads a GID in any IPv6 spelling, as 32 hex digits, or as OpenSM prints it (`0xPREFIX : 0xGUID`).
 * An IPv4 address gives the GID that RoCE v2 has for it. Throws an `AddressError`.
 */
export function parseGid(text: string): Uint8Array {
  const fail = (reason: string): never => {
    throw new AddressError(text, 'a GID', reason);
  };
  const halves = asIpv6(text.trim()).split('::');
  if (halves.length > 2) fail('"::" appears more than once');
  const [head = [], tail] = halves.map((half, i) =>
    (half ? half.split(':') : []).flatMap((group, j, groups) => {
      if (/^[\da-f]{1,4}$/i.test(group)) {
        const value = Number.parseInt(group, 16);
        return [value >> 8, value & 0xff];
      }
      const isLast = i === halves.length - 1 && j === groups.length - 1;
      const which = `group ${j + 1}${i > 0 ? ' after "::"' : ''}`;
      return (isLast && ipv4Bytes(group)) || fail(`${which} is not 1 to 4 hex digits`);
    }),
  );
  const groups = (head.length + (tail?.length ?? 0)) / 2;
  if (tail && groups >= GID_GROUPS) fail(`it has ${groups} groups besides "::", of 8 in all`);
  if (!tail && groups !== GID_GROUPS) fail(`expected 8 groups, but found ${groups}`);
  const gid = new Uint8Array(2 * GID_GROUPS);
  gid.set(head);
  if (tail) gid.set(tail, gid.length - tail.length);
  return gid;
}

function asIpv6(text: string): string {
  if (ipv4Bytes(text)) return `::ffff:${text}`;
  const digits = /^(?:0x)?([\da-f]{16})(?: ?[:,] ?(?:0x)?)?([\da-f]{16})$/i.exec(text);
  return digits ? (digits[1]! + digits[2]!).match(/.{4}/g)!.join(':') : text;
}

function ipv4Bytes(text: string): number[] | undefined {
  const parts = /^\d{1,3}(\.\d{1,3}){3}$/.test(text) ? text.split('.').map(Number) : undefined;
  return parts?.every((part) => part <= 0xff) ? parts : undefined;
}

/** An IPv4 address in dotted form. */
export function formatIpv4(address: number): string {
  return `${address >>> 24}.${(address >> 16) & 255}.${(address >> 8) & 255}.${address & 255}`;
}

/** An Ethernet address with colons between its bytes. */
export function formatMac(address: bigint): string {
  return address
    .toString(16)
    .padStart(12, '0')
    .replace(/..(?!$)/g, '$&:');
}

/** A field of exactly 16 bytes that dumps show as a GID. */
export function gid(options?: FieldOptions): Field<Uint8Array> {
  return bytes(2 * GID_GROUPS, { format: formatGid, ...options, exact: true });
}
