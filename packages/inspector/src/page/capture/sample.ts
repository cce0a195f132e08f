import { CaptureWriter } from '@ibkit/capture';
import { buildPacket, Opcode, rnrNak, Syndrome } from '@ibkit/packet';

const MTU = 256;

/** A made-up capture: a write that loses a packet, a send that finds no receive, and a read. */
export function sampleCapture(): File {
  const pieces: Uint8Array<ArrayBuffer>[] = [];
  const writer = new CaptureWriter((piece) => pieces.push(piece.slice()));
  let timeNs = 0;
  const payload = Uint8Array.from({ length: MTU }, (_, i) => i);
  const reth = { virtualAddress: 0x7f3a_1000_0000n, rKey: 0x1b_2c00, dmaLength: 5 * MTU };

  function request(opcode: number, psn: number, rest: object = { payload }): void {
    timeNs += 180;
    const bth = { opcode, psn, destQp: 0x41 };
    writer.write(buildPacket({ lrh: { slid: 1, dlid: 2 }, bth, ...rest }), timeNs);
  }
  function respond(opcode: number, psn: number, syndrome: number, msn: number, rest = {}): void {
    timeNs += 900;
    const [bth, aeth] = [
      { opcode, psn, destQp: 0x17 },
      { syndrome, msn },
    ];
    writer.write(buildPacket({ lrh: { slid: 2, dlid: 1 }, bth, aeth, ...rest }), timeNs);
  }

  request(Opcode.rcWriteFirst, 100, { reth, payload });
  for (const psn of [101, 103]) request(Opcode.rcWriteMiddle, psn);
  request(Opcode.rcWriteLast, 104);
  respond(Opcode.rcAcknowledge, 102, Syndrome.psnSequenceError, 0);
  for (const psn of [102, 103]) request(Opcode.rcWriteMiddle, psn);
  request(Opcode.rcWriteLast, 104);
  respond(Opcode.rcAcknowledge, 104, Syndrome.ack, 1);
  request(Opcode.rcSendOnly, 105);
  respond(Opcode.rcAcknowledge, 105, rnrNak(1), 1);
  timeNs += 10_000;
  request(Opcode.rcSendOnly, 105);
  respond(Opcode.rcAcknowledge, 105, Syndrome.ack, 2);
  request(Opcode.rcReadRequest, 106, { reth: { ...reth, dmaLength: 2 * MTU } });
  respond(Opcode.rcReadResponseFirst, 106, Syndrome.ack, 3, { payload });
  respond(Opcode.rcReadResponseLast, 107, Syndrome.ack, 3, { payload });
  writer.flush();
  return new File(pieces, 'example.pcap');
}
