import { Fabric, fatTree, parseTopology } from '@ibkit/fabric';
import { MAD_OFFSET, MadHeader, PortInfo, SMP_DATA_OFFSET, SmpAttribute } from '@ibkit/mad';
import { buildPacket, formatGid, Opcode } from '@ibkit/packet';
import { ManagementClient, SubnetManager } from '@ibkit/sm';

export const parse = (text) => parseTopology({ source: 'net', text });

/** Switches `s0`, `s1`, ... with these cables between them, and a host on each one listed. */
export function build(switchCount, cables, hostsOn) {
  const lines = Array.from({ length: switchCount }, (_, s) => [`Switch 200 "s${s}"`]);
  for (const [a, b] of cables) {
    const [portA, portB] = [lines[a].length, lines[b].length + Number(a === b)];
    lines[a].push(`[${portA}] "s${b}"[${portB}]`);
    lines[b].push(`[${portB}] "s${a}"[${portA}]`);
  }
  const hosts = hostsOn.map(
    (s, h) => `Ca 1 "h${h}"\n[1] "s${s}"[${lines[s].push(`[${lines[s].length}] "h${h}"[1]`) - 1}]`,
  );
  return new Fabric(parse(`${[...lines.flat(), ...hosts].join('\n')}\n`));
}

export const line = (length) => Array.from({ length: length - 1 }, (_, s) => [s, s + 1]);

export const ring = (length) =>
  build(length, [...line(length), [length - 1, 0]], [...Array(length).keys()]);

export const firstHost = ({ nodes }) =>
  nodes.find(({ spec }) => spec.kind === 'adapter').ports.find(({ peer }) => peer);

/** A fabric that is up, with its manager on the first host. */
export function subnet(options = {}, fabric = new Fabric(fatTree(4, 2))) {
  const manager = new SubnetManager(firstHost(fabric), options);
  manager.sweep();
  fabric.clock.run();
  const port = (name) => fabric.findNode(name).ports[0];
  return {
    fabric,
    manager,
    port,
    run: () => fabric.clock.run(),
    lid: (name) => port(name).lid,
    gid: (name) =>
      new Uint8Array(Buffer.from(`fe80${port(name).guid.toString(16).padStart(28, '0')}`, 'hex')),
    client: (name, settings = {}) => new ManagementClient(port(name), settings),
  };
}

export function sendData(port, dlid, { size = 64, sl = 0, pKey = 0xffff, dgid = undefined } = {}) {
  const packet = buildPacket({
    lrh: { slid: port.lid, dlid, sl, vl: port.vlFor(sl) },
    grh: dgid && { dgid },
    bth: { opcode: Opcode.udSendOnly, pKey, destQp: dgid ? 0xffffff : 9 },
    payload: new Uint8Array(size),
  });
  port.send(port.node.fabric.frameOf(packet));
}

/** From now on: the name of the host at which each data packet arrives. */
export function arrivals({ nodes }) {
  const names = [];
  for (const node of nodes.filter(({ spec }) => spec.kind === 'adapter')) {
    node.attach({
      receive(_, frame) {
        names.push(node.description);
        frame.release();
      },
    });
  }
  return names;
}

/** From now on: the MADs that leave a port. */
export function madsFrom(port) {
  const mads = [];
  port.tap((packet, timeNs, sender) => {
    if (sender !== port || packet.length !== 290) return;
    const bytes = packet.slice(MAD_OFFSET, MAD_OFFSET + 256);
    mads.push({ ...MadHeader.decode(bytes), bytes, timeNs });
  });
  return mads;
}

export const told = (notices) =>
  notices.map(({ trapNumber, details }) =>
    `${trapNumber} ${details.gid ? formatGid(details.gid) : ''}`.trim(),
  );

/** Makes a host one of another make, whose PortInfo gives a smaller MTU code as the most it can do. */
export function limitMtu(port, code) {
  // A tap gets the very bytes that are leaving, and nobody checks the CRCs of an undamaged frame.
  port.tap((packet) => {
    const isPortInfo = MadHeader.get.attributeId(packet, MAD_OFFSET) === SmpAttribute.portInfo;
    if (isPortInfo) PortInfo.set.mtuCap(packet, MAD_OFFSET + SMP_DATA_OFFSET, code);
  });
}
