// Answers the subnet manager as a node, and watches it bring the port up.
import { SubnetManager } from '@ibkit/sm';
import {
  Bench,
  IGCCallBack,
  IGCGenerator,
  IGCPortInfo,
  LinkState,
  NotifyEvent,
} from '@ibkit/trainer';

const bench = Bench.facing('adapter');
new SubnetManager(bench.ports[0]!.peer!).sweep();

const generator = new IGCGenerator(bench);
generator.Connect(0);
generator.EnableMADHandling();
const state = () => generator.StatusRead().Get('LinkState');

class Watcher extends IGCCallBack {
  Notify() {
    console.log(`link state ${state()}`);
  }
}
const watcher = new Watcher();
watcher.SetNotifyMask(NotifyEvent.NOTIFY_LINKSTATE);
generator.RegisterCallBack(watcher);

while (state() !== LinkState.LINKSTATE_ACTIVE) {
  if (!generator.WaitFor(NotifyEvent.NOTIFY_LINKSTATE, 1e9)) throw new Error('no subnet manager');
}
const info = new IGCPortInfo();
generator.GetSubnMgmtAttribute(info);
console.log(`active, with LID ${info.Get('LID')} from the manager at ${info.Get('MasterSMLID')}`);
