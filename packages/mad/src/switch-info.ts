import { flag, reserved, struct, uint } from '@ibkit/codec';

/** A switch's table sizes and settings. */
export const SwitchInfo = struct({
  name: 'switchInfo',
  size: 20,
  doc: 'SwitchInfo (IBA 14.2.5.4)',
  fields: {
    linearFdbCap: uint(16, { doc: 'Entries in the linear forwarding table' }),
    randomFdbCap: uint(16),
    multicastFdbCap: uint(16),
    linearFdbTop: uint(16, { doc: 'The highest LID that the switch forwards' }),
    defaultPort: uint(8),
    defaultMulticastPrimaryPort: uint(8),
    defaultMulticastNotPrimaryPort: uint(8),
    lifeTimeValue: uint(5),
    portStateChange: flag({ doc: 'A port went up or down; writing 1 clears it' }),
    optimizedSlToVlMappingProgramming: uint(2),
    lidsPerPort: uint(16),
    partitionEnforcementCap: uint(16),
    inboundEnforcementCap: flag(),
    outboundEnforcementCap: flag(),
    filterRawInboundCap: flag(),
    filterRawOutboundCap: flag(),
    enhancedPort0: flag(),
    reserved133: reserved(11),
    multicastFdbTop: uint(16, { hex: true }),
  },
});
