import { reserved, struct, uint } from '@ibkit/codec';
import { gid } from '@ibkit/packet';
import { hex, timeout } from './words.js';

/** What a class's agent can do, where it redirects requests, and where it sends traps. */
export const ClassPortInfo = struct({
  name: 'classPortInfo',
  size: 72,
  doc: 'ClassPortInfo (IBA 13.4.8.1)',
  fields: {
    baseVersion: uint(8),
    classVersion: uint(8),
    capabilityMask: uint(16, { hex: true, doc: "The high byte is the class's own" }),
    capabilityMask2: uint(27, hex),
    respTimeValue: uint(5, timeout),
    redirectGid: gid(),
    redirectTrafficClass: uint(8),
    redirectSl: uint(4),
    redirectFlowLabel: uint(20, hex),
    redirectLid: uint(16),
    redirectPKey: uint(16, hex),
    reserved256: reserved(8),
    redirectQp: uint(24, hex),
    redirectQKey: uint(32, hex),
    trapGid: gid(),
    trapTrafficClass: uint(8),
    trapSl: uint(4),
    trapFlowLabel: uint(20, hex),
    trapLid: uint(16),
    trapPKey: uint(16, hex),
    trapHopLimit: uint(8),
    trapQp: uint(24, hex),
    trapQKey: uint(32, hex),
  },
});
