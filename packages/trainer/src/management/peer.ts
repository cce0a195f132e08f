import { LIDS_PER_BLOCK, Method } from '@ibkit/mad';
import type { IGCSubnMgmtAttribute } from '../attributes/attribute.js';
import {
  IGCLinearForwardingTable,
  IGCNodeInfo,
  IGCPortInfo,
  IGCSwitchInfo,
  NODE_TYPES,
} from '../attributes/subnet.js';
import { LinkState } from '../constants.js';
import { fail } from '../error.js';
import { type IGCMADPacket, IGCSMPPacket } from '../packets/packets.js';
import { setAll } from '../properties/object.js';
import type { IGCStatus } from '../properties/readings.js';
import { changePortInfo, smpOf, takeAnswer } from './smps.js';

/** What a `Peer` needs of a generator. */
interface Requester {
  MADRequest(packet: IGCMADPacket): IGCMADPacket | undefined;
  StatusRead(): IGCStatus;
}

/** Manages the port at the other end of the cable by directed-route SMPs, as a subnet manager would. */
export class Peer {
  constructor(private readonly generator: Requester) {}

  /** Fills in the attribute from the response. */
  ask<T extends IGCSubnMgmtAttribute>(attribute: T, method: number = Method.get, modifier = 0): T {
    const what = `${method === Method.get ? 'Get' : 'Set'}(${attribute.constructor.name.replace('IGC', '')})`;
    if (this.generator.StatusRead().Get('LinkState') === LinkState.LINKSTATE_DOWN)
      fail('E_STATE', `no ${what} can be sent: the link is down`);
    const response = this.generator.MADRequest(smpOf(attribute, method, modifier));
    if (!(response instanceof IGCSMPPacket))
      fail('E_NORESPONSE', `the peer did not answer ${what}`);
    takeAnswer(attribute, response, `the peer refused ${what}`);
    return attribute;
  }

  nodeInfo(): IGCNodeInfo {
    return this.ask(new IGCNodeInfo());
  }

  portInfo(port: number = this.nodeInfo().Get('LocalPortNum')): IGCPortInfo {
    return this.ask(new IGCPortInfo(), Method.get, port);
  }

  setPortInfo(
    changes: Record<string, number>,
    port: number = this.nodeInfo().Get('LocalPortNum'),
  ): void {
    const info = this.portInfo(port);
    changePortInfo(info, changes);
    this.ask(info, Method.set, port);
  }

  /** A switch also gets routes to itself and to the exerciser. */
  assignLid(lid: number, exerciserLid: number): void {
    const node = this.nodeInfo();
    const [isSwitch, port] = [node.Get('Type') === NODE_TYPES.switch, node.Get('LocalPortNum')];
    this.setPortInfo({ LID: lid, LMC: 0 }, isSwitch ? 0 : port);
    if (!isSwitch) return;
    const info = this.ask(new IGCSwitchInfo());
    setAll(info, {
      LinearFDBTop: Math.max(info.Get('LinearFDBTop'), lid, exerciserLid),
      PortStateChange: 0,
    });
    this.ask(info, Method.set);
    this.#route(lid, 0);
    this.#route(exerciserLid, port);
  }

  #route(lid: number, port: number): void {
    const block = Math.floor(lid / LIDS_PER_BLOCK);
    const table = this.ask(new IGCLinearForwardingTable(), Method.get, block);
    table.Set('Ports', table.Get('Ports').with(lid % LIDS_PER_BLOCK, port));
    this.ask(table, Method.set, block);
  }
}
