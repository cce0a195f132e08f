// Asks the switch at the other end of the cable, by directed route, what is on each of its ports.
import { fatTree } from '@ibkit/fabric';
import {
  Bench,
  IGCGenerator,
  IGCNodeDescription,
  IGCNodeInfo,
  IGCPortInfo,
  IGCSMPPacket,
  type IGCSubnMgmtAttribute,
  LinkState,
} from '@ibkit/trainer';

const generator = new IGCGenerator(Bench.within(fatTree(4, 2), ['host-0']));
generator.Connect(0);

function get<T extends IGCSubnMgmtAttribute>(attribute: T, route: number[], modifier = 0): T {
  const smp = new IGCSMPPacket();
  smp.SetRoute(route);
  smp.Set('MAD_AttributeModifier', modifier);
  attribute.ToPacket(smp);
  attribute.FromPacket(generator.MADRequest(smp)!);
  return attribute;
}

const nameAt = (route: number[]) => get(new IGCNodeDescription(), route).Get('Description');

const ports = get(new IGCNodeInfo(), [1]).Get('NumPorts');
console.log(`${nameAt([1])} has ${ports} ports`);
generator.EnableMADHandling(); // One of them leads back here.
for (let port = 1; port <= ports; port++) {
  if (get(new IGCPortInfo(), [1], port).Get('PortState') === LinkState.LINKSTATE_DOWN) continue;
  console.log(`${port}: ${nameAt([1, port])}`);
}
