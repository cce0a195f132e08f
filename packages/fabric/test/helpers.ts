import { Fabric, parseTopology } from '@ibkit/fabric';
import { DirectedSmp, Method, MgmtClass, SmpAttribute } from '@ibkit/mad';
import { buildPacket, Opcode } from '@ibkit/packet';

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
