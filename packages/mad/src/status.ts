import { MadStatus, MgmtClass } from './header.js';
import { SaStatus } from './sa.js';
import { hexText } from './words.js';

const CODE_BITS = 0x1c;
const CLASS_BITS = 0xff00;
const RESERVED_BITS = 0xe0;

const CODES: Readonly<Record<number, string>> = {
  [MadStatus.badVersion]: 'unsupported class or version',
  [MadStatus.unsupportedMethod]: 'unsupported method',
  [MadStatus.unsupportedAttribute]: 'unsupported attribute for this method',
  [MadStatus.invalidValue]: 'invalid value in the attribute or its modifier',
};

const SA_CODES: Readonly<Record<number, string>> = {
  [SaStatus.noResources]: 'out of resources',
  [SaStatus.requestInvalid]: 'invalid request',
  [SaStatus.noRecords]: 'no records',
  [SaStatus.tooManyRecords]: 'too many records',
  [SaStatus.invalidGid]: 'invalid GID',
  [SaStatus.insufficientComponents]: 'insufficient components',
  [SaStatus.requestDenied]: 'request denied',
  [SaStatus.prioritySuggested]: 'another priority suggested',
};

/** Words for a status that is not 0. */
export function describeStatus(status: number, mgmtClass: number): string {
  const code = status & CODE_BITS;
  const own = status & CLASS_BITS;
  const ownWords = mgmtClass === MgmtClass.subnetAdministration ? SA_CODES[own] : undefined;
  return [
    status & MadStatus.busy && 'busy',
    status & MadStatus.redirect && 'redirect required',
    code && (CODES[code] ?? `code ${hexText(code, 4)}`),
    status & RESERVED_BITS && `reserved bits ${hexText(status & RESERVED_BITS, 4)}`,
    own && (ownWords ?? `class status ${hexText(own, 4)}`),
  ]
    .filter(Boolean)
    .join(', ');
}
