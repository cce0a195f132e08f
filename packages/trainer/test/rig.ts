import { parsePacket } from '@ibkit/packet';
import * as trainer from '@ibkit/trainer';
import {
  Bench,
  EErrtype,
  IGCBuffer,
  IGCCallBack,
  IGCError,
  IGCGenerator,
  IGCIBAPacket,
  IGCMADPacket,
  IGCPacketHandler,
  IGCPortCounters,
  Opcode,
} from '@ibkit/trainer';
import { expect } from 'vitest';

/** Everything that the package exports, by name. */
export const EXPORTS = { ...trainer };

export const MS = 1e6;
/** At SDR. */
export const SYMBOL_NS = 4;
export const [OWN_LID, PEER_LID] = [1, 2];

export function connected(bench, port = 0) {
  const generator = new IGCGenerator(bench);
  generator.Connect(port);
  return generator;
}

/** What a port sends from now on. */
export function wireOf(port) {
  const wire = [];
  port.tap((packet, ns) =>
    wire.push({ ...parsePacket(packet.slice()), bytes: packet.slice(), ns }),
  );
  return wire;
}

/** Two exercisers on an active link, with no LIDs, and what the first sends. */
export function pair() {
  const bench = Bench.facing('exerciser');
  const [a, b] = [connected(bench), connected(bench, 1)];
  for (const state of [3, 4]) for (const end of [a, b]) end.LinkStateWrite(state);
  a.Wait(MS);
  return { bench, a, b, wire: wireOf(bench.ports[0]) };
}

/** An exerciser on an active link to a node, each with a LID. */
export function facing(kind = 'adapter', bench = Bench.facing(kind)) {
  const a = connected(bench);
  a.AutoNegotiate();
  a.AssignLIDs(OWN_LID, PEER_LID);
  return { bench, a, dut: bench.ports[0].peer, wire: wireOf(bench.ports[0]) };
}

export function set(object, properties) {
  for (const [name, value] of Object.entries(properties)) object.Set(name, value);
  return object;
}

export const values = (object) =>
  Object.fromEntries(object.Names().map((name) => [name, object.Get(name)]));

export const status = (generator) => values(generator.StatusRead());

export const data = (properties = {}) => set(new IGCIBAPacket(Opcode.ucSendOnly), properties);

export function bytesOf(packet) {
  const buffer = new IGCBuffer();
  packet.AppendBuffer(buffer);
  return buffer.PeekData();
}

export function send(generator, ...packets) {
  for (const packet of packets) generator.PacketSend(packet);
  generator.Wait(MS);
}

export function run(generator, ...packets) {
  generator.TransmitInit();
  for (const packet of packets) generator.TransmitSet(packet);
  generator.TransmitProg();
  generator.TransmitRun();
}

/** Empties the receive buffer and memory, and gives a property of each packet. */
export function drain(generator, name = 'BTH_PSN') {
  const found = [];
  for (let each = generator.PacketReceive(); each; each = generator.PacketReceive()) {
    found.push(each.Get(name));
  }
  return found;
}

/** Asks the peer's performance agent. */
export function query(generator, attribute) {
  const mad = set(new IGCMADPacket(), { LRH_DLID: PEER_LID, LRH_SLID: OWN_LID });
  attribute.ToPacket(mad);
  attribute.FromPacket(generator.MADRequest(mad));
  return values(attribute);
}

/** The peer's error counters that are not zero. */
export function errorsOf(generator) {
  const counters = query(generator, set(new IGCPortCounters(), { PortSelect: 1 }));
  const isError = ([name, count]) => /Error|Dropped|Discards|Downed/.test(name) && count > 0;
  return Object.fromEntries(Object.entries(counters).filter(isError));
}

export const handler = (CheckPacket, HandlePacket) =>
  Object.assign(new (class Handler extends IGCPacketHandler {})(), { CheckPacket, HandlePacket });

export function listen(generator, mask, Notify) {
  const callback = Object.assign(new (class CallBack extends IGCCallBack {})(), { Notify });
  callback.SetNotifyMask(mask);
  generator.RegisterCallBack(callback);
  return callback;
}

/** The error of a call, as `KIND: message`. */
export function failure(call) {
  try {
    call();
  } catch (error) {
    expect(error).toBeInstanceOf(IGCError);
    expect(error.Error()).not.toBe(EErrtype.E_OK);
    return error.Print();
  }
  return 'no error';
}
