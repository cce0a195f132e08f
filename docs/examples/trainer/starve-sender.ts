// Starves a sender of credits, and then releases it.
import { Bench, IGCGenerator, IGCIBAPacket, Opcode } from '@ibkit/trainer';

const bench = Bench.facing('exerciser');
const [sender, receiver] = [new IGCGenerator(bench), new IGCGenerator(bench)];
sender.Connect(0);
receiver.Connect(1);
receiver.EnableMADHandling();
sender.AutoNegotiate();

function report(when: string) {
  sender.Wait(1e6);
  const arrived = receiver.StatusRead().Get('MemoryPackets');
  console.log(`${when}: ${arrived} packets arrived, ${sender.VLCreditRead(0)} credits left`);
}

receiver.VLCreditWrite(0, 0);
report('before');

const packet = new IGCIBAPacket(Opcode.ucSendOnly);
packet.SetPRBSPayloadSize(1024);
for (let i = 0; i < 10; i++) sender.PacketSend(packet);
report('starved');

receiver.VLCreditWrite(0, 64);
report('released');
