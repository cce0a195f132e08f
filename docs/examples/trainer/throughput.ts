// Measures the payload that a 4x SDR link, of 8 Gb/s, carries at three packet sizes.
import { Bench, IGCGenerator, IGCIBAPacket, NotifyEvent, Opcode } from '@ibkit/trainer';

const bench = Bench.facing('exerciser');
const [sender, receiver] = [new IGCGenerator(bench), new IGCGenerator(bench)];
sender.Connect(0);
receiver.Connect(1);
receiver.EnableMADHandling();
sender.AutoNegotiate();

const packet = new IGCIBAPacket(Opcode.ucSendOnly);
packet.Set('IGP_Repeat', 1);
sender.Set('IG_RepeatCounter1', 500);
for (const size of [64, 256, 4096]) {
  packet.SetPRBSPayloadSize(size);
  sender.TransmitInit();
  sender.TransmitProg(packet);
  sender.PerformanceStart();
  sender.TransmitRun();
  sender.WaitFor(NotifyEvent.NOTIFY_TRANSMITDONE, 1e9);
  const measured = sender.PerformanceRead();
  const gbps = (8 * measured.Get('TxPayloadBytes')) / measured.Get('ElapsedNs');
  console.log(`${size} bytes: ${gbps.toFixed(2)} Gb/s`);
}
