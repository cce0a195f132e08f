// What tshark does not show of the CM, or shows wrongly. The places are those of IBA chapter 12, as
// Linux's include/rdma/ibta_vol1_c12.h gives them.
import * as mad from '@ibkit/mad';
import { expect, test } from 'vitest';
import { hex } from '#oracle';
import { asNumber, layoutNamed, randomBuffers, read, words } from './values.ts';

const IDS = 'localCommId:0/32 remoteCommId:4/32';

// Each word is `field:byte/bits`, or `field:byte.bit/bits`.
// biome-ignore format: a table
const PLACES = {
  cmRequest: `vendorId:5/24 primaryPath.flowLabel:88/20 primaryPath.packetRate:91.2/6
    alternatePath.flowLabel:132/20 alternatePath.packetRate:135.2/6`,
  cmReply: 'vendorIdHigh:15/8 vendorIdMiddle:19/8 vendorIdLow:23/8',
  cmReceiptAck: `${IDS} messageAcknowledged:8/2 serviceTimeout:9/5 privateData:10/1776`,
  cmLoadAlternatePath: `${IDS} remoteQpn:12/24 remoteCmResponseTimeout:15/5 localLid:20/16
    remoteLid:22/16 localGid:24/128 remoteGid:40/128 flowLabel:56/20 trafficClass:59/8 hopLimit:60/8
    packetRate:61.2/6 sl:62/4 subnetLocal:62.4/1 localAckTimeout:63/5 privateData:64/1344`,
  cmAlternatePathResponse: `${IDS} additionalInfoLength:8/8 status:9/8 additionalInfo:12/576
    privateData:84/1184`,
  cmSidrRequest: 'requestId:0/32 pKey:4/16 serviceId:8/64 privateData:16/1728',
  cmSidrReply: `requestId:0/32 status:4/8 additionalInfoLength:5/8 vendorIdHigh:6/16 qpn:8/24
    vendorIdLow:11/8 serviceId:12/64 qKey:20/32 additionalInfo:24/576 privateData:96/1088`,
};

test.for(Object.keys(PLACES))('%s has its fields where Linux has them', (name) => {
  const layout = layoutNamed(name);
  for (const bytes of randomBuffers(16, layout)) {
    const [all, decoded] = [asNumber({}, bytes), layout.decode(bytes)];
    for (const word of words(PLACES[name])) {
      const [path, place] = word.split(':');
      const [byte, bit, bits] = place
        .match(/(\d+)\.?(\d?)\/(\d+)/)
        .slice(1)
        .map(Number);
      const value = BigInt.asUintN(bits, all >> BigInt(8 * (bytes.length - byte) - bit - bits));
      expect(read(layout, decoded, path), path).toEqual({ value, bits });
    }
  }
});

test("a dump spells out rdma_cm's port and addresses", () => {
  expect(mad.CmRequest.dump(mad.CmRequest.encode({ serviceId: 0x0106_1144n }))).toContain(
    'TCP port 4420',
  );
  const dump = mad.IpCmHeader.dump(
    hex(`0040 9c40 ${'00'.repeat(12)} c0000207 ${'00'.repeat(15)} 01`),
  );
  expect(dump).toContain('192.0.2.7');
  expect(dump).toContain('::1');
});
