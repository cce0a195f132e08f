import { Lrh, MANAGEMENT_VL, PERMISSIVE_LID } from '@ibkit/packet';
import type { Device } from './device.js';
import type { Fabric } from './fabric.js';
import type { Frame } from './link/frame.js';
import { SmpInterface } from './management/smp-interface.js';
import { Port } from './port.js';
import { SwitchRelay } from './switch-relay.js';
import type { NodeSpec } from './topology/topology.js';

/** A switch, adapter or router: ports, a management agent, and a device behind them. */
export class FabricNode {
  readonly fabric: Fabric;
  readonly spec: NodeSpec;
  /** In order, from port 0 of a switch and from port 1 of anything else. */
  readonly ports: readonly Port[];
  /** Where a subnet manager or a tool on this node sends SMPs and hears their responses. */
  readonly smps: SmpInterface;

  /** @internal */
  readonly relay: SwitchRelay | undefined;
  /** @internal The device's, kept here to spare each hop a polymorphic look-up. */
  cutThroughNs: number | undefined = undefined;
  /** @internal */
  observesLinkPackets = false;
  #device: Device | undefined = undefined;

  /** @internal */
  constructor(fabric: Fabric, spec: NodeSpec) {
    this.fabric = fabric;
    this.spec = spec;
    const isSwitch = spec.kind === 'switch';
    const ports: Port[] = [];
    for (let port = isSwitch ? 0 : 1; port <= spec.portCount; port++) {
      const guid = isSwitch ? spec.guid : BigInt.asUintN(64, spec.guid + BigInt(port));
      const given = spec.addresses.find((address) => address.port === port);
      ports.push(new Port(this, given ?? { port, guid, lid: 0, lmc: 0 }));
    }
    this.ports = ports;
    this.smps = new SmpInterface(this);
    this.relay = isSwitch ? new SwitchRelay(this) : undefined;
    if (this.relay) this.attach(this.relay);
  }

  get device(): Device | undefined {
    return this.#device;
  }

  /** Puts a device behind the ports, in place of any other. With none, data packets vanish. */
  attach(device: Device): void {
    this.#device = device;
    this.cutThroughNs = device.cutThroughNs;
    this.observesLinkPackets = device.receiveLinkPacket !== undefined;
  }

  /** The port with this number, if the node has one. */
  port(number: number): Port | undefined {
    return this.ports[this.relay ? number : number - 1];
  }

  /** @internal */
  receive(port: Port, frame: Frame, vl: number): void {
    const forAgent =
      vl === MANAGEMENT_VL &&
      !this.#device?.receivesSmps &&
      (!this.relay || Lrh.get.dlid(frame.buffer) === PERMISSIVE_LID);
    if (forAgent) this.smps.receive(port, frame);
    else if (this.#device) this.#device.receive(port, frame);
    else frame.release();
  }

  /** @internal */
  portChanged(port: Port): void {
    const wentUpOrDown = port.state === 'down' || port.state === 'initialize';
    if (this.relay && wentUpOrDown) this.relay.portStateChanged = true;
    this.#device?.portChanged?.(port);
  }
}
