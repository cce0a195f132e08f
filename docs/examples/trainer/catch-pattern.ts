// Picks one packet out of a thousand by its PSN, and hands it to a handler.
import {
  Action,
  Bench,
  IGCGenerator,
  IGCIBAPacket,
  type IGCPacket,
  IGCPacketHandler,
  Opcode,
} from '@ibkit/trainer';

const bench = Bench.facing('exerciser');
const [sender, receiver] = [new IGCGenerator(bench), new IGCGenerator(bench)];
sender.Connect(0);
receiver.Connect(1);
receiver.EnableMADHandling();
sender.AutoNegotiate();

// The PSN is the low three bytes of DWORD 4.
receiver.PatternOffsetWrite(0, 4);
receiver.PatternMaskWrite(0, Uint8Array.of(0x00, 0xff, 0xff, 0xff));
receiver.PatternValueWrite(0, Uint8Array.of(0x00, 0x00, 0x02, 0x9a));
receiver.PatternActionWrite(0, Action.ACTION_DISCARDNOHIT);

class Catcher extends IGCPacketHandler {
  CheckPacket(packet: IGCPacket) {
    return packet instanceof IGCIBAPacket;
  }
  HandlePacket(packet: IGCIBAPacket) {
    console.log(`caught PSN ${packet.Get('BTH_PSN')}`);
  }
}
receiver.RegisterPacketHandler(new Catcher());

const packet = new IGCIBAPacket(Opcode.ucSendOnly);
packet.Set('BTH_DestQP', 7);
sender.Set('IG_RepeatSequence', 1000);
sender.TransmitProg(packet);
sender.TransmitRun();
sender.Wait(1e6);
