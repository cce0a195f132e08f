import type { PacketFilter } from '@ibkit/dissect';

export interface DecodeFlags extends PacketFilter {
  readonly as?: string;
  readonly header?: string;
  readonly list?: boolean;
  readonly verbose?: boolean;
  readonly json?: boolean;
}
