import { MgmtClass, RESPONSE_BIT } from '@ibkit/mad';
import { Skip } from '../constants.js';
import { duration, integer } from '../conversions.js';
import { instance } from '../deletable.js';
import { symbolNs } from '../exerciser/context.js';
import { IGCMADPacket, IGCPacket } from '../packets/packets.js';
import { GeneratorSession } from './session.js';

const ONE_SECOND_NS = 1e9;

/** The part of `IGCGenerator` that sends. */
export abstract class GeneratorSending extends GeneratorSession {
  #transactions = 0;

  /** Gives a packet the port's LID and GID as its source. A directed-route SMP keeps its SLID. */
  PacketInit(packet: IGCPacket): void {
    const { lid, gidPrefix, guid } = this.exerciser.context.port;
    const names = instance('packet', packet, IGCPacket).Names();
    const isDirected =
      packet instanceof IGCMADPacket && packet.Get('MAD_MgmtClass') === MgmtClass.directedSmp;
    if (!isDirected) packet.Set('LRH_SLID', lid);
    for (const name of ['GRH_SGID', 'IPv6_Source']) {
      if (names.includes(name)) packet.write(name, (gidPrefix << 64n) | guid);
    }
  }

  /** Sends a copy ahead of the transmit memory, once its lane has credit. Data needs an active link. */
  PacketSend(packet: IGCPacket): void {
    this.exerciser.transmitter.send(instance('packet', packet, IGCPacket).snapshot());
  }

  /** Drops the packets that wait in the direct FIFO. */
  ResetPacketSend(): void {
    this.exerciser.transmitter.clearDirect();
  }

  /**
   * Sends a MAD, and waits for its response, whatever that one's status: 1 s, unless given. A
   * transaction ID of 0 gets a new one. A request that could not leave in that time is dropped, with a warning.
   */
  MADRequest(packet: IGCMADPacket, timeoutNs: number = ONE_SECOND_NS): IGCMADPacket | undefined {
    const { transmitter, receiver, context } = this.exerciser;
    const request = instance('packet', packet, IGCMADPacket).Clone();
    duration('timeoutNs', timeoutNs);
    if (request.Get('MAD_TransactionID') === 0n)
      request.Set('MAD_TransactionID', ++this.#transactions);
    let response: IGCMADPacket | undefined;
    const claim = (arrived: IGCPacket): boolean => {
      if (response || !(arrived instanceof IGCMADPacket) || !answers(arrived, request))
        return false;
      response = arrived;
      return true;
    };
    let isUnsent: boolean;
    receiver.claims.add(claim);
    try {
      transmitter.send(request.draft);
      context.events.waitUntil(timeoutNs, () => response !== undefined);
    } finally {
      receiver.claims.delete(claim);
      isUnsent = transmitter.withdraw(request.draft);
    }
    if (isUnsent)
      context.warn(
        `a MADRequest got no answer because it never left: ${transmitter.obstacleTo(request.draft)}`,
      );
    return response;
  }

  /** Stops the transmit memory, and empties it and the list for it. */
  TransmitInit(): void {
    this.TransmitStop();
    this.exerciser.transmitter.program.clear();
  }

  /** Adds a copy of a packet to the list for the transmit memory, which holds 1024. */
  TransmitSet(packet: IGCPacket): void {
    this.exerciser.transmitter.program.stage(instance('packet', packet, IGCPacket).snapshot());
  }

  /** Loads the list into the transmit memory, after adding `packet` to it if given. */
  TransmitProg(packet?: IGCPacket): void {
    const last =
      packet === undefined ? undefined : instance('packet', packet, IGCPacket).snapshot();
    this.exerciser.transmitter.program.load(last);
  }

  /** Starts the transmit memory from its first packet, with the repeat counters as they are now. */
  TransmitRun(): void {
    this.exerciser.transmitter.run();
  }

  /** Releases one sending of a packet with `IGP_WaitStep`. */
  TransmitStep(): void {
    this.exerciser.transmitter.step();
  }

  /** Stops the transmit memory after the packet that is on the wire. */
  TransmitStop(): void {
    this.exerciser.transmitter.interrupt();
  }

  /** Fires the trigger output, which feeds the input of every other exerciser on the bench. */
  AssertTriggerOut(): void {
    this.exerciser.context.triggerOut();
  }

  /** Fires its own trigger input, as an outside instrument would. */
  AssertTriggerIn(): void {
    this.exerciser.triggerIn();
  }

  /** Takes the wire for a comma and the skip symbols of a `Skip` value. The peer ignores them. */
  SkipTestRun(skip: number): void {
    const { transmitter, context } = this.exerciser;
    transmitter.idle(
      (1 + integer('skip', skip, Skip.SKIP_1, Skip.SKIP_5, 'Skip')) * symbolNs(context.port),
    );
  }
}

function answers(response: IGCMADPacket, request: IGCMADPacket): boolean {
  return (
    (response.Get('MAD_Method') & RESPONSE_BIT) !== 0 &&
    response.Get('MAD_MgmtClass') === request.Get('MAD_MgmtClass') &&
    response.Get('MAD_TransactionID') === request.Get('MAD_TransactionID')
  );
}
