import { Method } from '@ibkit/mad';
import { buildFlowControl, FlowControl, hasValidLpcrc, MAX_UNICAST_LID } from '@ibkit/packet';
import { IGCSubnMgmtAttribute } from '../attributes/attribute.js';
import { IGCPortInfo } from '../attributes/subnet.js';
import { LinkState, TrainingState } from '../constants.js';
import { integer, toBytes } from '../conversions.js';
import { instance } from '../deletable.js';
import { fail } from '../error.js';
import { IGCLinkPacketStatus, IGCProtocolObserver, PROTOCOL } from '../readings.js';
import { Peer } from './peer.js';
import { dataLane, GeneratorReceiving } from './receiving.js';
import { changePortInfo, smpOf, takeAnswer } from './smps.js';

const LONGEST_LINK_PACKET = 64;

/** Stands for one exerciser, once connected to it. */
export class IGCGenerator extends GeneratorReceiving {
  /** There is no firmware to load, so it restarts the box: `Reset`, then `IBLinkReset`. */
  HardwareUpdate(): void {
    this.Reset();
    this.IBLinkReset();
  }

  /** Fills in an attribute as the exerciser's own agent would answer a Get for it. */
  GetSubnMgmtAttribute(attribute: IGCSubnMgmtAttribute, modifier = 0): void {
    this.#askOwnAgent(attribute, Method.get, modifier);
  }

  /** Has that agent take an attribute as from a Set, and fills it in with the answer. */
  SetSubnMgmtAttribute(attribute: IGCSubnMgmtAttribute, modifier = 0): void {
    this.#askOwnAgent(attribute, Method.set, modifier);
  }

  /** Sets its own end to Down, Arm or Active. After Down, both ends of a sound link reach Initialize. */
  LinkStateWrite(state: number): void {
    this.exerciser.link.setState(state);
  }

  /** Takes the link down, to Sleep, Poll or Disabled. It trains if one end polls and the other may. */
  LinkTrainingStateWrite(state: number): void {
    this.exerciser.link.setTrainingState(state);
  }

  /** Trains the link afresh, whatever its state. */
  IBLinkReset(): void {
    this.LinkTrainingStateWrite(TrainingState.TRAINSTATE_POLL);
  }

  /** Walks both ends to Initialize, Arm or Active, the peer by SMPs, as the GUI's option does. */
  AutoNegotiate(state: number = LinkState.LINKSTATE_ACTIVE): void {
    const target = integer(
      'state',
      state,
      LinkState.LINKSTATE_INIT,
      LinkState.LINKSTATE_ACTIVE,
      'LinkState',
    );
    const { link } = this.exerciser;
    const peer = new Peer(this);
    if (link.state === LinkState.LINKSTATE_DOWN || link.state > target) this.IBLinkReset();
    for (let next: number = LinkState.LINKSTATE_ARM; next <= target; next++) {
      if (link.state < next) link.setState(next);
      if (peer.portInfo().Get('PortState') < next) peer.setPortInfo({ PortState: next });
    }
  }

  /** Gives itself and, by SMPs, its peer a LID each. A switch gets routes to both. */
  AssignLIDs(own: number, peer: number): void {
    const lid = integer('own', own, 1, MAX_UNICAST_LID);
    const peerLid = integer('peer', peer, 1, MAX_UNICAST_LID);
    if (peerLid === lid) fail('E_RANGE', `peer: LID ${lid} is the exerciser's own`);
    new Peer(this).assignLid(peerLid, lid);
    this.#setOwnPort({ LID: lid, LMC: 0 });
  }

  /** Enables one width, in lanes, and trains the link afresh. */
  LinkWidthWrite(lanes: number): void {
    this.exerciser.link.setWidth(lanes);
  }

  /** The delay with which lane 0 to 3 sends, in symbol times. */
  LaneSkewGet(lane: number): number {
    return this.exerciser.link.skew(lane);
  }

  /** Sets it, from 0 to 15. While lanes in use are more than 6 apart, the link stays down. */
  LaneSkewSet(lane: number, symbols: number): void {
    this.exerciser.link.setSkew(lane, symbols);
  }

  /** How many data lanes its port uses, from VL 0 up. */
  OperationalVLRead(): number {
    return this.exerciser.context.port.dataVls;
  }

  /** Sets that: 1, 2, 4 or 8. Packets for other lanes wait, or count as bad if they arrive. */
  OperationalVLWrite(count: number): void {
    const code = Math.log2(integer('count', count, 1, 8)) + 1;
    if (!Number.isInteger(code)) fail('E_RANGE', `count: ${count} is not 1, 2, 4 or 8`);
    this.#setOwnPort({ OperationalVLs: code });
  }

  /** Sends any bytes as a link packet. Four get their LPCRC added. */
  LinkPacketSend(data: Uint8Array): void {
    const { port, counters } = this.exerciser.context;
    let packet = toBytes('data', data, LONGEST_LINK_PACKET);
    if (packet.length === FlowControl.offsetOf('lpcrc')) {
      const { lpcrc: _, ...fields } = FlowControl.decode(Uint8Array.of(...packet, 0, 0));
      packet = buildFlowControl(fields);
    }
    if (port.state === 'down') fail('E_STATE', 'no link packet can be sent: the link is down');
    port.sendLinkPacket(packet);
    if (hasValidLpcrc(packet)) counters.linkPacket('Tx', FlowControl.get.vl(packet));
  }

  /** Starts recording link packets afresh, and watching for their timeouts. */
  LinkPacketRecRun(): void {
    this.exerciser.observer.start();
  }

  /** Stops both. */
  LinkPacketRecStop(): void {
    this.exerciser.observer.stop();
  }

  /** What has been recorded for a lane. */
  LinkPacketStatusRead(vl = 0): IGCLinkPacketStatus {
    return Object.assign(new IGCLinkPacketStatus(), {
      values: this.exerciser.observer.lane(dataLane(vl)),
    });
  }

  /** The timeouts so far. */
  ProtocolObserverRead(): IGCProtocolObserver {
    return Object.assign(new IGCProtocolObserver(), {
      values: { ...this.exerciser.observer.protocol },
    });
  }

  /** Forgets them. */
  ProtocolObserverReset(): void {
    this.exerciser.observer.protocol = PROTOCOL.defaults();
  }

  #askOwnAgent(attribute: IGCSubnMgmtAttribute, method: number, modifier: number): void {
    const smp = smpOf(
      instance('attribute', attribute, IGCSubnMgmtAttribute),
      method,
      modifier,
      false,
    );
    smp.SetPayload(this.exerciser.context.probe.askAgent(smp.GetPayload()));
    takeAnswer(attribute, smp, `the exerciser's agent refused this ${attribute.constructor.name}`);
    this.exerciser.transmitter.pump();
  }

  #setOwnPort(changes: Record<string, number>): void {
    const info = new IGCPortInfo();
    this.GetSubnMgmtAttribute(info);
    changePortInfo(info, changes);
    this.SetSubnMgmtAttribute(info);
  }
}
