import { Fabric, parseTopology } from '@ibkit/fabric';
import { Adapter, connect, LocalMemory } from '@ibkit/hca';
import { Opcode, parsePacket } from '@ibkit/packet';
import { SubnetManager } from '@ibkit/sm';

const BACK_TO_BACK = { source: 'net', text: 'Ca 1 "a"\n[1] "b"[1] 4xQDR\nCa 1 "b"\n[1] "a"[1]\n' };
const OPCODE_NAMES = new Map(
  Object.entries(Opcode).map(([name, opcode]) => [opcode, name.slice(2)]),
);

/** Memory whose accesses end in order, each after `delay()`; it also lists what was mapped. */
export class TestMemory extends LocalMemory {
  mapped = [];
  #busyUntil = 0;

  constructor(clock, delay) {
    super();
    Object.assign(this, { clock, delay });
  }

  map(bytes) {
    this.mapped.push(bytes);
    return super.map(bytes);
  }

  read(...access) {
    this.#later(() => super.read(...access));
  }

  write(...access) {
    this.#later(() => super.write(...access));
  }

  #later(access) {
    if (!this.delay) return access();
    this.#busyUntil = Math.ceil(Math.max(this.#busyUntil, this.clock.now + this.delay())) + 1;
    this.clock.after(this.#busyUntil - this.clock.now, access);
  }
}

/** Two connected hosts on one cable. `lose` sees each arriving packet, and may have it dropped. */
export function rig({
  queuePair = {},
  connection = {},
  delay = undefined,
  lose = (_) => false,
  size = 65536,
} = {}) {
  const fabric = new Fabric(parseTopology(BACK_TO_BACK));
  new SubnetManager(fabric.links[0][0]).sweep();
  fabric.clock.run();
  const [a, b] = fabric.nodes.map((node, side) => {
    const memory = new TestMemory(fabric.clock, delay);
    const adapter = new Adapter(node, { memory });
    const device = node.device;
    node.attach({
      receive: (port, frame) =>
        lose(parsePacket(frame.packet())) ? frame.release() : device.receive(port, frame),
      drained: (port) => device.drained(port),
    });
    const domain = adapter.createProtectionDomain();
    const qp = domain.createQueuePair({ psn: 100, ...queuePair });
    const [cqRing, qpRings] = memory.mapped;
    const region = domain.registerMemory(
      Uint8Array.from({ length: size }, (_, i) => (i * 7 + (i >> 8) + side * 99) & 0xff),
    );
    return { adapter, domain, qp, region, cqRing, qpRings };
  });
  connect(a.qp, b.qp, connection);
  const packets = [];
  fabric.tap((packet) => packets.push(parsePacket(packet.slice())));
  return {
    fabric,
    a,
    b,
    packets,
    /** Each packet so far as `Opcode psn`. */
    trace: () => packets.map(({ bth }) => `${OPCODE_NAMES.get(bth.opcode)} ${bth.psn}`),
    /** Runs until idle; returns the statuses completed on each side. */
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
