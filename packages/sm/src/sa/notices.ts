import { GenericNotice, InformInfo } from '@ibkit/mad';
import { isZero, sameBytes } from '../subnet/bytes.js';

/** In an InformInfo, for the fields of 16 bits and for the producer. */
export const ANY = 0xffff;
export const ANY_PRODUCER = 0xffffff;

/** Whether a subscription covers a notice of 80 bytes. A vendor's has its own IDs in the same places. */
export function covers(informInfo: Uint8Array, notice: Uint8Array): boolean {
  const wanted = InformInfo.decode(informInfo);
  const { isGeneric, type, trapNumber, producerType, issuerLid, issuerGid } =
    GenericNotice.decode(notice);
  const { lidRangeBegin: begin, lidRangeEnd: end } = wanted;
  const isInRange = begin === ANY || (issuerLid >= begin && issuerLid <= (end || begin));
  return (
    (isZero(wanted.gid) ? isInRange : sameBytes(wanted.gid, issuerGid)) &&
    Boolean(wanted.isGeneric) === isGeneric &&
    [ANY, type].includes(wanted.type) &&
    [ANY, trapNumber].includes(wanted.trapNumber) &&
    [ANY_PRODUCER, producerType].includes(wanted.producerType)
  );
}

/** Traps 256 to 259 show keys, so only trusted subscribers get them. */
export function isSecurityTrap(isGeneric: boolean | number, trapNumber: number): boolean {
  return Boolean(isGeneric) && trapNumber >= 256 && trapNumber <= 259;
}
