import { bytes, flag, reserved, struct, uint } from '@ibkit/codec';
import { gid } from '@ibkit/packet';
import { Method } from './header.js';
import { Capability, Capability2 } from './port-info.js';
import { SmpAttribute } from './smp.js';
import { hex, mask } from './words.js';

export const DETAILS_SIZE = 54;

const GidDetails = struct({
  name: 'gidTrap',
  size: DETAILS_SIZE,
  doc: 'Details of traps 64 to 67 (IBA 14.2.5.1)',
  fields: { reserved0: reserved(48), gid: gid(), reserved176: reserved(256) },
});

const LinkStateDetails = struct({
  name: 'linkStateTrap',
  size: DETAILS_SIZE,
  doc: 'Details of trap 128 (IBA 14.2.5.1)',
  fields: { switchLid: uint(16), reserved16: reserved(416) },
});

const PortErrorDetails = struct({
  name: 'portErrorTrap',
  size: DETAILS_SIZE,
  doc: 'Details of traps 129 to 131 (IBA 14.2.5.1)',
  fields: { reserved0: reserved(16), lid: uint(16), port: uint(8), reserved40: reserved(392) },
});

const CHANGES = {
  nodeDescription: 1 << 0,
  linkWidthEnabled: 1 << 1,
  linkSpeedEnabled: 1 << 2,
  smPriority: 1 << 3,
  hierarchyInfo: 1 << 4,
  capabilityMask2: 1 << 5,
};

const LocalChangeDetails = struct({
  name: 'localChangeTrap',
  size: DETAILS_SIZE,
  doc: 'Details of trap 144 (IBA 14.2.5.1)',
  fields: {
    reserved0: reserved(16),
    lid: uint(16),
    reserved32: reserved(15),
    otherLocalChanges: flag({ doc: 'changeFlags says which' }),
    capabilityMask: uint(32, mask(Capability)),
    changeFlags: uint(16, mask(CHANGES)),
    capabilityMask2: uint(16, mask(Capability2)),
    reserved112: reserved(320),
  },
});

const SystemImageDetails = struct({
  name: 'systemImageTrap',
  size: DETAILS_SIZE,
  doc: 'Details of trap 145 (IBA 14.2.5.1)',
  fields: {
    reserved0: reserved(16),
    lid: uint(16),
    reserved32: reserved(16),
    systemImageGuid: uint(64),
    reserved112: reserved(320),
  },
});

const BadMKeyDetails = struct({
  name: 'badMKeyTrap',
  size: DETAILS_SIZE,
  doc: 'Details of trap 256 (IBA 14.2.5.1)',
  fields: {
    reserved0: reserved(16),
    lid: uint(16, { doc: 'The source of the refused SMP' }),
    drSlid: uint(16),
    method: uint(8, { hex: true, names: Method }),
    reserved56: reserved(8),
    attributeId: uint(16, { hex: true, names: SmpAttribute }),
    attributeModifier: uint(32),
    mKey: uint(64),
    reserved176: reserved(8),
    drNotice: flag({ doc: 'The SMP came by a directed route' }),
    drPathTruncated: flag(),
    drHopCount: uint(6),
    drReturnPath: bytes(30),
  },
});

const lids = { lid1: uint(16, { doc: 'Source' }), lid2: uint(16, { doc: 'Destination' }) };

const BadKeyDetails = struct({
  name: 'badKeyTrap',
  size: DETAILS_SIZE,
  doc: 'Details of traps 257 and 258 (IBA 14.2.5.1)',
  fields: {
    reserved0: reserved(16),
    ...lids,
    key: uint(32, { hex: true, doc: 'The Q_Key, or the P_Key in the low half' }),
    sl: uint(4),
    reserved84: reserved(4),
    qp1: uint(24, hex),
    reserved112: reserved(8),
    qp2: uint(24, hex),
    gid1: gid(),
    gid2: gid(),
    reserved400: reserved(32),
  },
});

const SwitchBadPKeyDetails = struct({
  name: 'switchBadPKeyTrap',
  size: DETAILS_SIZE,
  doc: 'Details of trap 259 (IBA 14.2.5.1)',
  fields: {
    dataValid: uint(16, { hex: true, doc: 'Which of the other fields the switch filled in' }),
    ...lids,
    pKey: uint(16, hex),
    sl: uint(4),
    reserved68: reserved(4),
    qp1: uint(24, hex),
    reserved96: reserved(8),
    qp2: uint(24, hex),
    gid1: gid(),
    gid2: gid(),
    switchLid: uint(16),
    port: uint(8),
    reserved408: reserved(24),
  },
});

export const TRAP_DETAILS = {
  64: GidDetails,
  65: GidDetails,
  66: GidDetails,
  67: GidDetails,
  128: LinkStateDetails,
  129: PortErrorDetails,
  130: PortErrorDetails,
  131: PortErrorDetails,
  144: LocalChangeDetails,
  145: SystemImageDetails,
  256: BadMKeyDetails,
  257: BadKeyDetails,
  258: BadKeyDetails,
  259: SwitchBadPKeyDetails,
};
