// What a parsed packet's numbers mean, which depends on whether it is DC.
import {
  describeDcOpcode,
  describeDcOrRdOpcode,
  describeOpcode,
  type OpcodeDescription,
} from './opcodes.js';
import type { Packet } from './packet.js';
import { describeDcSyndrome, describeSyndrome, type SyndromeDescription } from './syndromes.js';

/** Describes a parsed packet's opcode, as DC where it is; `undefined` if it is unknown or there is no BTH. */
export function opcodeOf({ bth, transport }: Packet): OpcodeDescription | undefined {
  if (!bth) return undefined;
  if (transport === 'dc') return describeDcOpcode(bth.opcode, bth.solicited);
  return transport ? describeDcOrRdOpcode(bth.opcode) : describeOpcode(bth.opcode);
}

/** Describes a parsed packet's ACK or NAK; `undefined` if it has no AETH. */
export function syndromeOf({ aeth, transport }: Packet): SyndromeDescription | undefined {
  return aeth && (transport === 'dc' ? describeDcSyndrome : describeSyndrome)(aeth.syndrome);
}
