import { MadHeader } from '@ibkit/mad';
import { Bth, Deth, Lrh, Opcode } from '@ibkit/packet';
import type { Frame } from '../link/frame.js';
import { bthOffset } from '../link/peek.js';
import type { Mishap, WireHook } from '../link/wire.js';
import type { PacketChoice, PacketPattern } from './fault.js';
import { checkFields, duration, fraction, optional, type Rules, whole } from './fields.js';
import type { Kind, Strike } from './kind.js';
import type { Site } from './site.js';

/** One wrong bit, which a VCRC always shows. */
const flipBit: Mishap = (frame, { from }) => {
  const packet = frame.packet();
  const bit = from.node.fabric.random.below(8 * packet.length);
  packet[bit >> 3]! ^= 1 << (bit & 7);
  frame.crcs = 'given';
  return 0;
};

const lose: Mishap = (frame, { from }) => {
  if (frame.mishap !== 'lost') from.counters.vanishedPackets++;
  frame.mishap = 'lost';
  return 0;
};

const sendTwice: Mishap = (frame, channel) => {
  const copy = channel.from.node.fabric.frames.copy(frame);
  copy.mishap = 'duplicate';
  frame.lane!.unshift(copy);
  channel.queued++;
  return 0;
};

/** Counts each packet that `hook` picks. */
function counting(site: Site, hook: WireHook): WireHook {
  return (frame, sender) => {
    const mishap = hook(frame, sender);
    if (mishap) site.hits++;
    return mishap;
  };
}

/** Both ways on the link that is named, or on every link. */
function onLinks(site: Site, pick: WireHook): Strike {
  const hook = counting(site, pick);
  if (!site.isNamed) return () => site.fabric.hook(hook);
  const port = site.cabledPort();
  const ends = [port, port.peer!];
  return () => {
    const undos = ends.map((end) => end.hook(hook));
    return () => {
      for (const undo of undos) undo();
    };
  };
}

export const loss: Kind<'loss'> = {
  fields: { chance: fraction },
  countsHits: true,
  prepare: (site, { chance }) =>
    onLinks(site, () => (site.fabric.random.chance(chance) ? flipBit : undefined)),
};

const garbleSymbol: Mishap = (frame, channel) => {
  channel.to.counters.symbolErrors++;
  return flipBit(frame, channel);
};

export const bitErrors: Kind<'bitErrors'> = {
  fields: { rate: fraction },
  countsHits: true,
  prepare(site, { rate }) {
    const logOfSoundByte = 8 * Math.log1p(-rate);
    return onLinks(site, ({ length }) =>
      site.fabric.random.chance(-Math.expm1(length * logOfSoundByte)) ? garbleSymbol : undefined,
    );
  },
};

const field = (bits: number) => optional(whole(0, 2 ** bits - 1));

const PATTERN_RULES: Rules = {
  slid: field(16),
  dlid: field(16),
  vl: field(4),
  sl: field(4),
  opcode: optional({
    expected: 'a number from 0 to 255, or a name such as rcAcknowledge',
    accepts: (value) =>
      field(8).accepts(value) || (typeof value === 'string' && Object.hasOwn(Opcode, value)),
  }),
  destQp: field(24),
  psn: field(24),
  mgmtClass: field(8),
  method: field(8),
  attributeId: field(16),
};

const CHOICE_RULES: Rules = {
  match: optional({
    expected: 'header fields with their values',
    accepts: (value) => Object(value) === value && !Array.isArray(value),
  }),
  nth: optional(whole(1)),
  chance: optional(fraction),
  count: optional({
    ...whole(1),
    accepts: (value) => value === Infinity || whole(1).accepts(value),
  }),
};

function headersOf(frame: Frame): PacketPattern {
  const { buffer, length } = frame;
  if (length < Lrh.size) return {};
  const bthAt = bthOffset(frame);
  const bth = bthAt && length >= bthAt + Bth.size ? Bth.decode(buffer, bthAt) : undefined;
  const madAt = bthAt + Bth.size + Deth.size;
  const hasMad =
    bth?.opcode === Opcode.udSendOnly && bth.destQp <= 1 && length >= madAt + MadHeader.size;
  return { ...Lrh.decode(buffer), ...bth, ...(hasMad ? MadHeader.decode(buffer, madAt) : {}) };
}

function matcher(match: PacketChoice['match']): (...hop: Parameters<WireHook>) => boolean {
  if (typeof match === 'function') return (frame, sender) => match(frame.packet(), sender);
  if (!match) return () => true;
  checkFields(match, PATTERN_RULES, 'match.');
  const opcode =
    typeof match.opcode === 'string' ? Opcode[match.opcode as keyof typeof Opcode] : match.opcode;
  const wanted = Object.entries({ ...match, opcode }).filter(([, value]) => value !== undefined);
  return (frame) => {
    const headers = headersOf(frame);
    return wanted.every(([name, value]) => headers[name as keyof PacketPattern] === value);
  };
}

function onChosen(site: Site, choice: PacketChoice, mishap: Mishap): Strike {
  const { match, chance, nth = 1, count = chance === undefined ? 1 : Infinity } = choice;
  const matches = matcher(match);
  const port = site.isNamed ? site.cabledPort() : undefined;
  return () => {
    let seen = 0;
    const pick: WireHook = (frame, sender) => {
      const isCandidate = (port || frame.hops === 0) && frame.mishap !== 'duplicate';
      if (!isCandidate || !matches(frame, sender) || ++seen < nth) return undefined;
      if (seen === nth + count - 1) undo();
      return chance === undefined || site.fabric.random.chance(chance) ? mishap : undefined;
    };
    const undo = (port ?? site.fabric).hook(counting(site, pick));
    return undo;
  };
}

function chosen<Name extends 'drop' | 'corrupt' | 'duplicate'>(mishap: Mishap): Kind<Name> {
  return {
    fields: CHOICE_RULES,
    countsHits: true,
    prepare: (site, fault) => onChosen(site, fault as PacketChoice, mishap),
  };
}

export const drop: Kind<'drop'> = chosen(lose);
export const corrupt: Kind<'corrupt'> = chosen(flipBit);
export const duplicate: Kind<'duplicate'> = chosen(sendTwice);

export const delay: Kind<'delay'> = {
  fields: { delayNs: duration, ...CHOICE_RULES },
  countsHits: true,
  prepare: (site, fault) => onChosen(site, fault, () => fault.delayNs),
};
