import {
  DirectedSmp,
  LinearForwardingTable,
  MAD_OFFSET,
  Method,
  MgmtClass,
  NodeDescription,
  SMP_PACKET_SIZE,
  SmpAttribute,
  writeSmpHeaders,
} from '@ibkit/mad';
import { writeCrcs } from '@ibkit/packet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  compareWithTshark,
  hasTshark,
  readCapture,
  sharedPath,
  tshark,
  writeCapture,
} from '#oracle';

function carrying(mad, address = { slid: 1, dlid: 2, psn: 3 }) {
  const packet = new Uint8Array(SMP_PACKET_SIZE);
  writeSmpHeaders(address, packet);
  packet.set(mad, MAD_OFFSET);
  writeCrcs(packet);
  return packet;
}

test.skipIf(!hasTshark())('tshark agrees on random SMPs of both kinds', async () => {
  const random = fc.noBias(fc.uint8Array({ minLength: 256, maxLength: 256 }));
  const packets = [MgmtClass.lidRoutedSmp, MgmtClass.directedSmp].flatMap((mgmtClass) =>
    Object.values(SmpAttribute).flatMap((attributeId) =>
      fc.sample(random, 20).map((mad, i) => {
        const smp = Object.assign(DirectedSmp.view(mad), {
          mgmtClass,
          attributeId,
          method: Method.getResponse,
        });
        if (attributeId === SmpAttribute.nodeDescription)
          smp.data = NodeDescription.encode({ description: `node ${i}` });
        return carrying(mad);
      }),
    ),
  );
  expect((await compareWithTshark(writeCapture(packets))).disagreements).toEqual([]);
});

test.skipIf(!hasTshark())('tshark finds a forwarding table where we put it', async () => {
  const data = LinearForwardingTable.encode({ ports: Uint8Array.of(17) });
  const attributeId = SmpAttribute.linearForwardingTable;
  const mad = DirectedSmp.encode({
    mgmtClass: MgmtClass.directedSmp,
    method: Method.set,
    attributeId,
    data,
  });
  const [frame] = await tshark(writeCapture([carrying(mad)]), [
    'infiniband.linearforwardingtable.port',
  ]);
  expect(Object.values(frame).map(Number)).toEqual([17]);
});

const real = sharedPath('data/captures/native-2021-rc-rdma-write.pcap');

test.skipIf(!real)("a real subnet manager's SMP is built again, byte for byte", () => {
  const mad = DirectedSmp.encode({
    baseVersion: 1,
    mgmtClass: MgmtClass.directedSmp,
    classVersion: 1,
    method: Method.get,
    hopPointer: 2,
    hopCount: 2,
    transactionId: 0x10_0000_1e53n,
    attributeId: 0x20,
    drSlid: 0xffff,
    drDlid: 0xffff,
    initialPath: Uint8Array.of(0, 1, 1),
    returnPath: Uint8Array.of(0, 2),
  });
  const [request, response] = readCapture(real).slice(73);
  expect(carrying(mad, { slid: 0xffff, dlid: 0xffff, psn: 1345 })).toEqual(
    new Uint8Array(request.bytes),
  );
  expect(DirectedSmp.decode(response.bytes, MAD_OFFSET)).toMatchObject({
    returning: true,
    status: 0,
  });
});
