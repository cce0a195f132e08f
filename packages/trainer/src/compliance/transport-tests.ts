// What an RC responder does with requests that it must not execute (IBA 9.6 and 9.7).
import { describeSyndrome, Opcode, Syndrome } from '@ibkit/packet';
import { IGCIBAPacket } from '../packets/packets.js';
import { setAll } from '../properties/object.js';
import {
  type ComplianceTest,
  DUT_LID,
  demand,
  EXERCISER_LID,
  PATIENCE_NS,
  type Responder,
  type Trial,
} from './trial.js';

const OWN_QP = 0x7e57;
const FIRST_PSN = 0x1000;
const SIZE = 8;
const SMALLEST_MTU = 256;
const OTHER_PARTITION = 0xfeed;

/** The requester's end of a connection. PSNs are counted from the first. */
class Connection {
  readonly responder: Responder;

  constructor(private readonly trial: Trial) {
    trial.generator.AssignLIDs(EXERCISER_LID, DUT_LID);
    this.responder = trial.connect(EXERCISER_LID, OWN_QP, FIRST_PSN);
  }

  request(
    opcode: number,
    psn: number,
    payload: Uint8Array,
    changes: Record<string, unknown>,
  ): IGCIBAPacket | undefined {
    const { generator } = this.trial;
    const packet = new IGCIBAPacket(opcode);
    generator.PacketInit(packet);
    packet.SetPayload(payload);
    setAll(packet, { LRH_DLID: DUT_LID, BTH_DestQP: this.responder.qpn, BTH_AckReq: 1 });
    setAll(packet, { IGP_AutoCalculatePSN: 0, BTH_PSN: FIRST_PSN + psn, ...changes });
    generator.PacketSend(packet);
    const deadline = generator.GetTime() + PATIENCE_NS;
    for (;;) {
      const reply = generator.PacketReceive(Math.max(0, deadline - generator.GetTime()));
      if (!reply || (reply instanceof IGCIBAPacket && reply.Get('BTH_DestQP') === OWN_QP))
        return reply;
    }
  }

  write(psn: number, byte: number, changes = {}): IGCIBAPacket | undefined {
    return this.request(Opcode.rcWriteOnly, psn, new Uint8Array(SIZE).fill(byte), {
      ...this.#reth(),
      ...changes,
    });
  }

  demandMemory(psn: number, byte: number, otherwise: string): void {
    const reply = this.request(Opcode.rcReadRequest, psn, new Uint8Array(0), this.#reth());
    const data = reply?.Get('BTH_OpCode') === Opcode.rcReadResponseOnly ? reply.GetPayload() : [];
    demand(data.length === SIZE, 'it did not answer a read');
    demand(
      data.every((found) => found === byte),
      otherwise,
    );
  }

  #reth(): Record<string, unknown> {
    return { RETH_VA: this.responder.address, RETH_R_Key: this.responder.rKey, RETH_DMALen: SIZE };
  }
}

function demandReply(
  reply: IGCIBAPacket | undefined,
  syndrome: number,
  psn: number,
  to: string,
): void {
  const words = (code: number): string =>
    describeSyndrome(code).kind === 'ack' ? 'ACK' : describeSyndrome(code).text;
  const wanted = `"${words(syndrome)}" at PSN ${FIRST_PSN + psn}`;
  const isAck = reply?.Get('BTH_OpCode') === Opcode.rcAcknowledge;
  const got = isAck
    ? `"${words(reply.Get('AETH_Syndrome'))}" at PSN ${reply.Get('BTH_PSN')}`
    : 'no acknowledgement';
  demand(got === wanted, `${to} got ${got}, not ${wanted}`);
}

function transportTest(
  name: string,
  title: string,
  run: (connection: Connection) => void,
): ComplianceTest {
  return {
    name,
    title,
    on: 'responder',
    run(trial) {
      const connection = new Connection(trial);
      demandReply(connection.write(0, 0xa1), Syndrome.ack, 0, 'a sound write');
      run(connection);
    },
  };
}

export const TRANSPORT_TESTS: readonly ComplianceTest[] = [
  transportTest(
    'DuplicatePSN',
    'Acknowledges a duplicate, and does not execute it',
    (connection) => {
      demandReply(connection.write(0, 0xb2), Syndrome.ack, 0, 'a duplicate write');
      connection.demandMemory(1, 0xa1, 'it executed a duplicate write');
    },
  ),
  transportTest('OutOfOrderPSN', 'Refuses PSNs that are ahead, with one NAK', (connection) => {
    demandReply(
      connection.write(2, 0xb2),
      Syndrome.psnSequenceError,
      1,
      'a write ahead of its turn',
    );
    demand(!connection.write(3, 0xb2), 'it answered a second write ahead of its turn');
    connection.demandMemory(1, 0xa1, 'it executed a write ahead of its turn');
  }),
  transportTest('BadRKey', 'Refuses a wrong R_Key', (connection) => {
    const reply = connection.write(1, 0xb2, { RETH_R_Key: ~connection.responder.rKey >>> 0 });
    demandReply(reply, Syndrome.remoteAccessError, 1, 'a write with a wrong R_Key');
  }),
  transportTest('BadOpcodeSequence', 'Refuses a Middle with no First', (connection) => {
    const reply = connection.request(Opcode.rcWriteMiddle, 1, new Uint8Array(SMALLEST_MTU), {});
    demandReply(reply, Syndrome.invalidRequest, 1, 'a Write Middle with no First');
  }),
  transportTest('WrongPKey', 'Ignores another partition', (connection) => {
    demand(
      !connection.write(1, 0xb2, { BTH_P_Key: OTHER_PARTITION }),
      'it answered a write with a wrong P_Key',
    );
    connection.demandMemory(1, 0xa1, 'it executed a write with a wrong P_Key');
  }),
];
