import { Fabric, parseTopology } from '@ibkit/fabric';
import {
  DirectedSmp,
  MadHeader,
  Method,
  MgmtClass,
  PortInfo,
  SmpAttribute,
  SwitchInfo,
} from '@ibkit/mad';
import { buildPacket, Lrh, Opcode } from '@ibkit/packet';

export const parse = (text, include?) => parseTopology({ source: 'net', text }, include);

/** Hosts `a` and `b`, on one cable. */
export function cabledPair(rate = '4xQDR', options = {}) {
  const fabric = new Fabric(parse(`Ca 1 "a"\n[1] "b"[1] ${rate}\nCa 1 "b"\n[1] "a"[1]\n`), options);
  return { fabric, a: fabric.links[0][0], b: fabric.links[0][1] };
}

/** Hosts `a`, `b` and `c`, with LIDs 1, 2 and 3, on those ports of an 8-port switch. */
export function star(rates = ['4xQDR', '4xQDR', '4xQDR']) {
  const names = ['a', 'b', 'c'];
  const text = [
    'Switch 8 "s" # "the switch" base port 0 lid 9 lmc 0',
    ...names.map((name, i) => `[${i + 1}] "${name}"[1] ${rates[i]}`),
    ...names.map((name, i) => `Ca 1 "${name}"\n[1] "s"[${i + 1}] # lid ${i + 1} lmc 0`),
  ];
  const fabric = new Fabric(parse(`${text.join('\n')}\n`));
  const [a, b, c] = names.map((name) => fabric.findNode(name).port(1));
  return { fabric, a, b, c, hub: fabric.findNode('s') };
}

export function activate(fabric) {
  for (const state of ['armed', 'active'])
    for (const port of fabric.links.flat()) port.advanceTo(state);
}

/** Attaches a device that notes what arrives, and when. */
export function record(port, { hold = false } = {}) {
  const arrivals = [];
  port.node.attach({
    receive(_, frame) {
      arrivals.push({ timeNs: port.node.fabric.clock.now, bytes: frame.packet().slice(), frame });
      if (!hold) frame.release();
    },
  });
  return arrivals;
}

export function dataPacket(payloadLength, lrh = {}, rest = {}) {
  return buildPacket({
    lrh,
    bth: { opcode: Opcode.rcSendOnly },
    payload: new Uint8Array(payloadLength),
    ...rest,
  });
}

/** Sends a well-formed packet as an adapter does, with its CRCs left to the fabric. */
export function send(port, payloadLength, lrh = {}, marks = {}) {
  const packet = dataPacket(payloadLength, lrh);
  const frame = Object.assign(port.node.fabric.allocateFrame(packet.length), marks);
  frame.buffer.set(packet.subarray(0, -6));
  port.send(frame);
}

/** One SMP by directed route, or by LID; its response, if any comes. */
export function ask(port, to, attribute, fields = {}) {
  const byLid = typeof to === 'number';
  const route = byLid
    ? {}
    : { hopCount: to.length, drSlid: 0xffff, drDlid: 0xffff, initialPath: Uint8Array.of(0, ...to) };
  const mad = DirectedSmp.encode({
    baseVersion: 1,
    classVersion: 1,
    mgmtClass: byLid ? MgmtClass.lidRoutedSmp : MgmtClass.directedSmp,
    method: fields.data ? Method.set : Method.get,
    attributeId: SmpAttribute[attribute] ?? attribute,
    ...route,
    ...fields,
  });
  let response: unknown;
  const stop = port.node.smps.listen((reply) => {
    response = DirectedSmp.decode(reply);
  });
  port.node.smps.send(port, mad, byLid ? to : undefined);
  port.node.fabric.clock.run();
  stop();
  return response;
}

/** Changes some of a port's PortInfo, as a manager does: by writing back what it read. */
export function setPortInfo(from, to, changes, fields = {}) {
  const info = PortInfo.decode(ask(from, to, 'portInfo', fields).data);
  const data = PortInfo.encode({
    ...info,
    portState: 'noChange',
    portPhysicalState: 'noChange',
    ...changes,
  });
  return ask(from, to, 'portInfo', { ...fields, data });
}

export function portInfo(from, to, fields = {}) {
  return PortInfo.decode(ask(from, to, 'portInfo', fields).data);
}

/** Writes a switch's routes, given as the port for each LID. */
export function route(hub, routes) {
  const port = hub.port(0);
  const info = SwitchInfo.decode(ask(port, [], 'switchInfo').data);
  ask(port, [], 'switchInfo', { data: SwitchInfo.encode({ ...info, linearFdbTop: 63 }) });
  const data = Uint8Array.from({ length: 64 }, (_, lid) => routes[lid] ?? 255);
  ask(port, [], 'linearForwardingTable', { data });
}

const TWO_SWITCHES = `Switch 20 "s" # "s" base port 0 lid 10 lmc 0
[1] "a"[1] 4xQDR
[2] "b"[1] 4xQDR
[7] "t"[7] 4xQDR
[18] "d"[1] 4xQDR
Switch 8 "t" # "t" base port 0 lid 11 lmc 0
[1] "c"[1] 4xQDR
[7] "s"[7]
Ca 1 "a"
[1] "s"[1] # lid 1 lmc 0
Ca 1 "b"
[1] "s"[2] # lid 2 lmc 0
Ca 1 "c"
[1] "t"[1] # lid 3 lmc 0
Ca 1 "d"
[1] "s"[18] # lid 4 lmc 0
`;

/**
 * An active subnet. Switch `s` (LID 10) has hosts `a`, `b` and `d` (1, 2 and 4) on ports 1, 2 and 18;
 * switch `t` (11) has `c` (3) on port 1; their ports 7 are joined. Traps go to `a`.
 */
export function subnet(options = {}) {
  const fabric = new Fabric(parse(TWO_SWITCHES), options);
  const [s, t] = ['s', 't'].map((name) => fabric.findNode(name));
  const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((name) => fabric.findNode(name).port(1));
  route(s, { 1: 1, 2: 2, 3: 7, 4: 18, 10: 0, 11: 7 });
  route(t, { 1: 7, 2: 7, 3: 1, 4: 7, 10: 7, 11: 0 });
  activate(fabric);
  for (const { ports } of fabric.nodes) ports[0].smLid = 1;
  return { fabric, a, b, c, d, s, t };
}

/** Notes the traps that reach a port, and represses them unless told not to. */
export function catchTraps(port, { repress = true, mKey = 0n } = {}) {
  const traps = [];
  port.node.smps.serve((mad, from) => {
    if (MadHeader.get.method(mad) !== Method.trap) return false;
    traps.push({ ...DirectedSmp.decode(mad), from: from.lid, timeNs: port.node.fabric.clock.now });
    const reply = DirectedSmp.encode({
      ...DirectedSmp.decode(mad),
      method: Method.trapRepress,
      mKey,
    });
    if (repress) port.node.smps.send(port, reply, from.lid);
  });
  return traps;
}

/** One MAD on QP 1; its response, if any comes. */
export function askQp1(port, to, header, data = new Uint8Array()) {
  const mad = new Uint8Array(256);
  MadHeader.encode({ baseVersion: 1, classVersion: 1, method: Method.get, ...header }, mad);
  mad.set(data, 64);
  let response: unknown;
  const stop = port.node.gmps.listen((reply, from) => {
    response = { ...MadHeader.decode(reply), data: reply.subarray(64), from };
  });
  port.node.gmps.send(port, mad, typeof to === 'number' ? { lid: to } : to);
  port.node.fabric.clock.run();
  stop();
  return response;
}

export const lanesOf = (arrivals) => arrivals.map(({ bytes }) => Lrh.get.vl(bytes));
