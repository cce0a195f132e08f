import { ArgumentError } from '@ibkit/codec';
import { MANAGEMENT_VL, PERMISSIVE_LID } from '@ibkit/packet';
import type { Device } from './device.js';
import type { Fabric } from './fabric.js';
import type { Frame } from './link/frame.js';
import { isForQp1 } from './link/peek.js';
import { passThrough } from './management/directed-route.js';
import { GmpInterface } from './management/gmp-interface.js';
import { LocalChange, reportLocalChange } from './management/local-changes.js';
import { SmpInterface } from './management/smp-interface.js';
import { TrapSender } from './management/trap-sender.js';
import { Port } from './port.js';
import { SwitchRelay } from './switch/relay.js';
import type { NodeSpec } from './topology/topology.js';

/** A switch, adapter or router: ports, a management agent, and a device behind them. */
export class FabricNode {
  /** The fabric that it is part of. */
  readonly fabric: Fabric;
  /** What the topology says of it. It never changes. */
  readonly spec: NodeSpec;
  /** In order, from port 0 of a switch and from port 1 of anything else. */
  readonly ports: readonly Port[];
  /** Where a subnet manager or a tool on this node sends SMPs and hears their responses. */
  readonly smps: SmpInterface;

  /** @internal */
  readonly relay: SwitchRelay | undefined;
  /** @internal Its device is its relay, which starts on a packet before all of it has come. */
  cutsThrough = false;
  #device: Device | undefined = undefined;
  #gmps: GmpInterface | undefined = undefined;
  #traps: TrapSender | undefined = undefined;
  #description: string;
  #systemImageGuid: bigint;
  /** @internal */
  hasPower = true;
  /** @internal */
  ledOn = false;

  /** @internal */
  constructor(fabric: Fabric, spec: NodeSpec) {
    this.fabric = fabric;
    this.spec = spec;
    this.#description = spec.description;
    this.#systemImageGuid = spec.systemImageGuid;
    const isSwitch = spec.kind === 'switch';
    const ports: Port[] = [];
    for (let port = isSwitch ? 0 : 1; port <= spec.portCount; port++) {
      const guid = isSwitch ? spec.guid : BigInt.asUintN(64, spec.guid + BigInt(port));
      const given = spec.addresses.find((address) => address.port === port);
      ports.push(new Port(this, given ?? { port, guid, lid: 0, lmc: 0 }));
    }
    // A copy has no room to spare, which `push` leaves.
    this.ports = ports.slice();
    this.smps = new SmpInterface(this);
    this.relay = isSwitch ? new SwitchRelay(this) : undefined;
    if (this.relay) this.attach(this.relay);
  }

  /** Like `smps`, for every other management class, on QP 1. */
  get gmps(): GmpInterface {
    this.#gmps ??= new GmpInterface(this);
    return this.#gmps;
  }

  /** What `attach` put behind the ports. A switch starts with its own relay. */
  get device(): Device | undefined {
    return this.#device;
  }

  /** What the node calls itself now. Changing it raises trap 144. */
  get description(): string {
    return this.#description;
  }

  set description(description: string) {
    if (typeof description !== 'string')
      throw new ArgumentError(`a node's description is text, and cannot be ${description}`);
    if (description === this.#description) return;
    this.#description = description;
    for (const port of this.#endPorts()) reportLocalChange(port, LocalChange.nodeDescription);
  }

  /** Changing it raises trap 145. */
  get systemImageGuid(): bigint {
    return this.#systemImageGuid;
  }

  set systemImageGuid(systemImageGuid: bigint) {
    if (BigInt.asUintN(64, systemImageGuid) !== systemImageGuid) {
      throw new ArgumentError(`a GUID has 64 bits, and cannot be ${systemImageGuid}`);
    }
    if (systemImageGuid === this.#systemImageGuid) return;
    this.#systemImageGuid = systemImageGuid;
    for (const port of this.#endPorts())
      this.traps.raise(port, 145, { lid: port.lid, systemImageGuid });
  }

  /** False while a fault has it switched off. */
  get powered(): boolean {
    return this.hasPower;
  }

  /** @internal */
  get traps(): TrapSender {
    this.#traps ??= new TrapSender(this);
    return this.#traps;
  }

  /** Puts a device behind the ports, in place of any other. With none, data packets vanish. */
  attach(device: Device): void {
    if (typeof device?.receive !== 'function')
      throw new TypeError('a device needs a receive method');
    this.#device = device;
    this.cutsThrough = device === this.relay;
    if (device.receiveLinkPacket) this.fabric.hasLinkPacketObservers = true;
  }

  /** The port with this number, if the node has one. */
  port(number: number): Port | undefined {
    return this.ports[this.relay ? number : number - 1];
  }

  /** @internal */
  drained(port: Port): void {
    if (!this.cutsThrough) this.#device?.drained?.(port);
  }

  /** @internal */
  receive(port: Port, frame: Frame): void {
    if (frame.isDirected && this.cutsThrough) {
      const next = passThrough(frame.buffer, port);
      if (next) {
        frame.crcs = 'pending';
        next.relay(frame);
        return;
      }
    }
    const forAgent =
      frame.vl === MANAGEMENT_VL &&
      (!this.relay || frame.dlid === PERMISSIVE_LID) &&
      (this.cutsThrough || !this.#device?.receivesSmps);
    if (forAgent) this.smps.receive(port, frame);
    else if (this.cutsThrough) this.relay!.route(port, frame);
    else if (!this.relay && isForQp1(frame) && !this.#device?.receivesGmps)
      this.gmps.receive(port, frame);
    else if (this.#device) this.#device.receive(port, frame);
    else {
      port.counters.vanishedPackets++;
      frame.release();
    }
  }

  /** @internal */
  linkChanged(port: Port): void {
    if (this.relay && this.hasPower) {
      this.relay.portStateChanged = true;
      this.traps.raise(port.endPort, 128, { switchLid: port.endPort.lid });
    }
    this.#device?.portChanged?.(port);
  }

  #endPorts(): readonly Port[] {
    return this.relay ? this.ports.slice(0, 1) : this.ports;
  }
}
