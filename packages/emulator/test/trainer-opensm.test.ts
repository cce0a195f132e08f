import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Bridge } from '@ibkit/bridge';
import { fatTree } from '@ibkit/fabric';
import { Bench, IGCGenerator, IGCIBAPacket, IGCPortInfo, LinkState, Opcode } from '@ibkit/trainer';
import { expect, onTestFinished, test } from 'vitest';
import { hasManagementTools, scratchPath } from '#oracle';

test.skipIf(!hasManagementTools())(
  "OpenSM brings an exerciser's port to Active, and perfquery sees the errors that it inserts",
  async () => {
    const bench = Bench.within(fatTree(4, 2), ['leaf-3:1']);
    const generator = new IGCGenerator(bench);
    generator.Connect(0);
    generator.EnableMADHandling();

    const bridge = await Bridge.open(bench.fabric);
    onTestFinished(() => bridge.close());
    const folder = scratchPath();
    const env = {
      ...bridge.environment,
      SIM_HOST: 'host-0',
      OSM_CACHE_DIR: folder,
      OSM_TMP_DIR: folder,
    };
    const tool = async (name, ...args) =>
      (await promisify(execFile)(`/usr/sbin/${name}`, args.map(String), { env })).stdout;

    await tool('opensm', '--once', '--log_file', `${folder}/log`, '--timeout', 20_000);
    const info = new IGCPortInfo();
    bridge.act(() => generator.GetSubnMgmtAttribute(info));
    expect(generator.StatusRead().Get('LinkState')).toBe(LinkState.LINKSTATE_ACTIVE);
    expect(info.Get('MasterSMLID')).toBe(bench.fabric.findNode('host-0').port(1).lid);
    expect(await tool('smpquery', '-t', 20_000, 'nodeinfo', info.Get('LID'))).toMatch(
      /DevId:\.+0x2953\n.*VendorId:\.+0x0015bc\n/s,
    );

    const packet = new IGCIBAPacket(Opcode.ucSendOnly);
    packet.Set('IGP_InsertError', 'RunningDisparityErrorBurst');
    bridge.act(() => generator.PacketSend(packet));
    expect(await tool('perfquery', '-t', 20_000, bench.ports[0].peer.endPort.lid, 1)).toMatch(
      /SymbolErrorCounter:\.+4\nLinkErrorRecoveryCounter:\.+1\n.*PortRcvErrors:\.+1\n/s,
    );
  },
);
