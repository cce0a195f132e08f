import { describeOpcode } from '@ibkit/packet';
import { arbel } from '@ibkit/prm';
import { Completion } from '../../common/work.js';
import type { CompletionFormat } from '../family.js';
import { Resource } from './addresses.js';

const { Cqe, CqConsumerRecord, CqeOpcode, ErrorCqe } = arbel;

const HARDWARE = 1;

/** The driver hands each entry back by setting its owner bit. */
export const COMPLETION: CompletionFormat = {
  size: Cqe.size,

  prepare(ring, cqn) {
    for (let slot = 0; slot < ring.slots; slot++)
      Cqe.set.owner(ring.bytes, ring.offsetOf(slot), HARDWARE);
    CqConsumerRecord.encode({ resource: Resource.cqConsumer, cqn }, ring.bytes, ring.recordAt);
  },

  encode(completion, _lap, _nowNs, cqe) {
    const { qpn, tag: wqeAddress, isSend, syndrome } = completion;
    if (syndrome) {
      const opcode = isSend ? CqeOpcode.sendError : CqeOpcode.receiveError;
      ErrorCqe.encode({ qpn, syndrome, wqeAddress, opcode }, cqe);
      return;
    }
    const { sourceQpn: remoteQpn, hasGrh: grh, immediate = 0 } = completion;
    const { slid, pathBits, sl, byteCount, opcode } = completion;
    Cqe.encode(
      { qpn, remoteQpn, slid, pathBits, grh, sl, immediate, byteCount, wqeAddress, isSend, opcode },
      cqe,
    );
  },

  peek(ring, count) {
    const at = ring.offsetOf(count);
    if (Cqe.get.owner(ring.bytes, at) === HARDWARE) return undefined;
    const cqe = Cqe.decode(ring.bytes, at);
    const failed = cqe.opcode >= CqeOpcode.receiveError;
    const isSend = failed ? cqe.opcode === CqeOpcode.sendError : cqe.isSend;
    const completion = new Completion(cqe.qpn, cqe.wqeAddress, isSend);
    if (failed) completion.syndrome = ErrorCqe.get.syndrome(ring.bytes, at);
    else completion.byteCount = cqe.byteCount;
    if (failed || isSend) return completion;

    const lastPacket = describeOpcode(cqe.opcode);
    completion.isWrite = lastPacket?.operation === 'write';
    if (lastPacket?.headers.includes('immDt')) completion.immediate = cqe.immediate;
    completion.hasGrh = cqe.grh;
    completion.slid = cqe.slid;
    completion.sl = cqe.sl;
    completion.pathBits = cqe.pathBits;
    completion.sourceQpn = cqe.remoteQpn;
    return completion;
  },

  release(ring, count) {
    Cqe.set.owner(ring.bytes, ring.offsetOf(count), HARDWARE);
    CqConsumerRecord.set.counter(ring.bytes, ring.recordAt, (count + 1) >>> 0);
  },

  unpolled: (record, written) => (written - CqConsumerRecord.get.counter(record)) >>> 0,
};
