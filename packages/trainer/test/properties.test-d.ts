import {
  IGCIBAPacket,
  IGCNodeDescription,
  IGCPKeyTable,
  IGCRawPacket,
  IGCSMPPacket,
} from '@ibkit/trainer';
import { expectTypeOf, test } from 'vitest';

test('properties are typed by name', () => {
  const packet = new IGCIBAPacket();
  expectTypeOf(packet.Get('LRH_DLID')).toEqualTypeOf<number>();
  expectTypeOf(packet.Get('BTH_AckReq')).toEqualTypeOf<number>();
  expectTypeOf(packet.Get('RETH_VA')).toEqualTypeOf<bigint>();
  expectTypeOf(packet.Get('GRH_DGID')).toEqualTypeOf<bigint>();
  expectTypeOf(new IGCSMPPacket().Get('SMP_Data')).toEqualTypeOf<Uint8Array>();
  expectTypeOf(new IGCNodeDescription().Get('Description')).toEqualTypeOf<string>();
  expectTypeOf(new IGCPKeyTable().Get('P_Keys')).toEqualTypeOf<number[]>();
  // @ts-expect-error: no such property.
  packet.Set('LRH_Dlid', 1);
  // @ts-expect-error: a number is not bytes.
  packet.Set('LRH_DLID', new Uint8Array(2));
  // @ts-expect-error: a raw packet has no BTH.
  new IGCRawPacket().Get('BTH_PSN');
});
