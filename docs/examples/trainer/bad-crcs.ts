// Sends damaged packets, and reads the peer's counters by MAD after each.
import {
  Bench,
  IGCGenerator,
  IGCIBAPacket,
  IGCMADPacket,
  IGCPortCounters,
  Opcode,
} from '@ibkit/trainer';

const generator = new IGCGenerator(Bench.facing('adapter'));
generator.Connect(0);
generator.AutoNegotiate();
generator.AssignLIDs(1, 2);

const counters = new IGCPortCounters();
const query = new IGCMADPacket();
generator.PacketInit(query);
query.Set('LRH_DLID', 2);
counters.Set('PortSelect', 1);
counters.ToPacket(query);

for (const damage of ['IGP_BadICRC', 'IGP_BadVCRC', 'IGP_InsertError'] as const) {
  const packet = new IGCIBAPacket(Opcode.rcSendOnly);
  packet.Set('LRH_DLID', 2);
  packet.Set(damage, 1);
  generator.PacketSend(packet);
  counters.FromPacket(generator.MADRequest(query)!);
  const [own, remote] = [
    counters.Get('PortRcvErrors'),
    counters.Get('PortRcvRemotePhysicalErrors'),
  ];
  console.log(`${damage}: ${own} receive errors, ${remote} marked bad`);
}
