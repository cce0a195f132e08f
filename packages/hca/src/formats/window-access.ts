import type { Access } from '../memory/region.js';

/** A window's rights, as the flags of a WQE. */
interface AccessFlags {
  remoteRead: boolean;
  remoteWrite: boolean;
  atomic: boolean;
}

export function accessFlags(access: readonly Access[]): AccessFlags {
  return {
    remoteRead: access.includes('remoteRead'),
    remoteWrite: access.includes('remoteWrite'),
    atomic: access.includes('remoteAtomic'),
  };
}

export function accessOf({ remoteRead, remoteWrite, atomic }: AccessFlags): Access[] {
  const access: Access[] = [];
  if (remoteRead) access.push('remoteRead');
  if (remoteWrite) access.push('remoteWrite');
  if (atomic) access.push('remoteAtomic');
  return access;
}
