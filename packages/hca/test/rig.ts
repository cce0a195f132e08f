import { type Clock, Fabric, parseTopology } from '@ibkit/fabric';
import { Adapter, connect, type HostMemory, LocalMemory } from '@ibkit/hca';
import { buildPacket, Opcode, parsePacket } from '@ibkit/packet';

export const FAMILIES = ['mlx5', 'arbel'];
export const Q_KEY = 0x1111_2222;
/** What each atomic needs besides its memory. */
export const OPERANDS = { fetchAdd: { add: 1n }, compareSwap: { compare: 0n, swap: 1n } };

const OPCODE_NAMES = new Map(
  Object.entries(Opcode).map(([name, opcode]) => [opcode, name.slice(2)]),
);

const BACK_TO_BACK = parseTopology({
  source: 'pair',
  text: 'Ca 1 "a"\n[1] "b"[1] 4xQDR\nCa 1 "b"\n[1] "a"[1]\n',
});

/** Two hosts on one cable, with LIDs 1 and 2. */
export function activePair(seed = 1): Fabric {
  const fabric = new Fabric(BACK_TO_BACK, { seed });
  const ports = fabric.links[0]!;
  for (const [index, port] of ports.entries()) port.lid = index + 1;
  for (const state of ['armed', 'active'] as const) for (const port of ports) port.advanceTo(state);
  return fabric;
}

/** Memory whose accesses take effect in order, each after `delayNs()`. */
export class LateMemory extends LocalMemory {
  #busyUntil = 0;

  constructor(
    private readonly clock: Clock,
    private readonly delayNs: () => number,
  ) {
    super();
  }

  override read(...access: Parameters<HostMemory['read']>): void {
    this.#later(() => super.read(...access));
  }

  override write(...access: Parameters<HostMemory['write']>): void {
    this.#later(() => super.write(...access));
  }

  #later(access: () => void): void {
    const { clock } = this;
    this.#busyUntil = Math.ceil(Math.max(this.#busyUntil, clock.now + this.delayNs())) + 1;
    clock.after(this.#busyUntil - clock.now, access);
  }
}

/**
 * Two hosts on one cable, with a queue pair each: connected or activated, unless `connection` is
 * null. `lose` sees each arriving packet, and may have it dropped.
 */
export function rig({
  family = 'mlx5',
  queuePair = {},
  connection = {},
  delayNs = undefined,
  lose = undefined,
  size = 65536,
  tapped = true,
} = {}) {
  const fabric = activePair();
  const isRaw = queuePair.type === 'rawPacket';
  const [a, b] = fabric.nodes.map((node, side) => {
    const memory = delayNs && new LateMemory(fabric.clock, () => delayNs);
    const adapter = new Adapter(node, { family, memory });
    const device = node.device;
    if (lose)
      node.attach({
        receive: (port, frame) =>
          lose(parsePacket(frame.packet())) ? frame.release() : device.receive(port, frame),
        drained: (port) => device.drained(port),
      });
    const events = [];
    adapter.onEvent(({ type }) => events.push(type));
    const domain = adapter.createProtectionDomain();
    const qp = domain.createQueuePair({ psn: isRaw ? undefined : 100, ...queuePair });
    const region = domain.registerMemory(
      new Uint8Array(size).map((_, i) => i * 7 + (i >> 8) + side * 99),
    );
    return { adapter, domain, qp, region, events };
  });
  if (connection && (a.qp.type === 'rc' || a.qp.type === 'uc')) connect(a.qp, b.qp, connection);
  else if (connection) for (const { qp } of [a, b]) qp.activate(isRaw ? {} : { qKey: Q_KEY });

  const [packets, wire] = [[], []];
  if (tapped)
    fabric.tap((packet) => {
      wire.push(packet.slice());
      packets.push(parsePacket(wire.at(-1)));
    });
  return {
    fabric,
    a,
    b,
    packets,
    wire,
    /** Each packet so far as `Opcode psn`. */
    trace: () => packets.map(({ bth }) => `${OPCODE_NAMES.get(bth.opcode)} ${bth.psn}`),
    /** Posts on `a`, between the starts of the two regions. */
    post: (operation, length, more = {}) =>
      a.qp.postSend({ operation, local: a.region.segment(0, length), remote: b.region, ...more }),
    /** The `to` of a datagram for `b`. */
    toB: (path = {}) => ({
      handle: a.domain.createAddressHandle({ dlid: 2, ...path }),
      qpn: b.qp.qpn,
      qKey: Q_KEY,
    }),
    /** Sends any packet from `a`'s port to `b`'s queue pair, and returns what comes back. */
    inject({ lrh, bth, ...rest }) {
      const packet = buildPacket({
        lrh: { slid: 1, dlid: 2, ...lrh },
        bth: { destQp: b.qp.qpn, psn: 100, ackRequest: true, ...bth },
        ...rest,
      });
      const before = packets.length;
      a.adapter.port.send(fabric.frameOf(packet));
      fabric.clock.run();
      return packets.slice(before + 1);
    },
    /** Runs until idle; returns the completions on each side. */
    complete() {
      fabric.clock.run();
      return [a, b].map(({ qp }) => qp.sendCq.poll());
    },
    /** The same, but only their statuses. */
    finish() {
      fabric.clock.run();
      return [a, b].map(({ qp }) => qp.sendCq.poll().map(({ status }) => status));
    },
  };
}

/** A `lose` that drops the packets whose turn, counting from 0, is listed. */
export function losing(...turns) {
  let turn = 0;
  return () => turns.includes(turn++);
}

/** The `code` of the error that a call throws. */
export function codeOf(call) {
  try {
    call();
  } catch (error) {
    return error.code ?? error;
  }
}
