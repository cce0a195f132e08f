// Runs the compliance suite on an adapter. To judge a device of your own, attach it to the node.
import { Adapter } from '@ibkit/hca';
import { Bench, IGCCompliance, IGCGenerator } from '@ibkit/trainer';

const bench = Bench.facing('adapter');
const domain = new Adapter(bench.fabric.findNode('dut')!).createProtectionDomain();
const generator = new IGCGenerator(bench);
generator.Connect(0);

const suite = new IGCCompliance(generator, (lid, qpn, psn) => {
  const qp = domain.createQueuePair();
  qp.connect({ lid, qpn, psn });
  const memory = domain.registerMemory(new Uint8Array(64), [
    'localWrite',
    'remoteWrite',
    'remoteRead',
  ]);
  return { qpn: qp.qpn, address: memory.address, rKey: memory.key };
});

for (const { name, title, verdict, reason } of suite.RunAll()) {
  if (verdict !== 'skip') console.log(`${verdict} ${name}: ${reason || title}`);
  if (verdict === 'fail') process.exitCode = 1;
}
