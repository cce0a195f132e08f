import { connectXOperations, type Operations } from '../common/operations.js';
import { checkChoice, UNIT, WqeReader } from '../common/wqe-reader.js';
import type { SplitWqe } from '../split-wqe.js';
import {
  AccessMode,
  KlmEntry,
  MemoryKeyContext,
  MttEntry,
  RepeatBlock,
  RepeatEntry,
  UmrControlSegment,
} from './memory-keys.js';
import {
  AtomicSegment,
  BLOCK_SIZE,
  ControlSegment,
  DatagramSegment,
  DataSegment,
  EthernetSegment,
  FlowUpdateSegment,
  InlineHeader,
  MaskedAtomicSegment,
  MmoSegment,
  ReceiveSignatureSegment,
  RemoteAddressSegment,
  ShortDatagramSegment,
  SrqNextSegment,
  TagMatchingSegment,
  WqeOpcode,
  XrcSegment,
} from './segments.js';
import {
  CheckPsvSegment,
  CryptoBsf,
  GetPsvSegment,
  SetPsvSegment,
  SignatureBsf,
} from './signatures.js';

/** The kind of queue pair that a send WQE was posted to. `ipoib` is UD with Ethernet's offloads. */
export type Transport = 'rc' | 'uc' | 'ud' | 'xrc' | 'dc' | 'ethernet' | 'ipoib';

const TRANSPORTS: readonly Transport[] = ['rc', 'uc', 'ud', 'xrc', 'dc', 'ethernet', 'ipoib'];

const NETWORK_OPERATIONS: Operations = {
  ...connectXOperations(RemoteAddressSegment, AtomicSegment, MaskedAtomicSegment),
  [WqeOpcode.multiPacketSend]: {},
};

/** These send nothing, so they have no segments of the transport. */
const LOCAL_OPERATIONS: Operations = {
  [WqeOpcode.setPsv]: { setPsv: SetPsvSegment },
  [WqeOpcode.getPsv]: { getPsv: GetPsvSegment },
  [WqeOpcode.checkPsv]: { checkPsv: CheckPsvSegment },
  [WqeOpcode.dump]: {},
  [WqeOpcode.tagMatching]: { tagMatching: TagMatchingSegment },
  [WqeOpcode.mmo]: { mmo: MmoSegment },
};

/**
 * Where `opcodeModifier` changes the segments (for TLS offload, or an operand that is not 8 bytes),
 * the values whose segments are known.
 */
const KNOWN_MODIFIERS: Readonly<Record<number, readonly number[]>> = {
  [WqeOpcode.maskedCompareSwap]: [0, 9],
  [WqeOpcode.maskedFetchAdd]: [0, 9],
  [WqeOpcode.setPsv]: [0],
  [WqeOpcode.getPsv]: [0],
  [WqeOpcode.umr]: [0],
};

const CRYPTO_BSF_TYPE = 1;

/** The `operation` of a repeat block, which lies where a KLM entry has its key. */
const REPEAT_OPERATION = 0x400;

/**
 * Finds the segments of a send WQE, and no bytes make it throw. A WQE does not state its transport. Without
 * one, Ethernet, UD and IPoIB sends are told by their second segment, and the rest is read as RC.
 */
export function splitSendWqe(bytes: Uint8Array, transport?: Transport): SplitWqe {
  checkChoice('transport', transport, TRANSPORTS);
  const reader = new WqeReader(bytes);
  if (reader.take('control', ControlSegment) === undefined) return reader.finish();
  const { opcode, opcodeModifier, ds } = ControlSegment.decode(bytes);
  reader.setSize(ds);
  // What follows the control segment of a NOP is padding.
  if (opcode === WqeOpcode.nop) return reader.finish();

  if (KNOWN_MODIFIERS[opcode]?.includes(opcodeModifier) === false) {
    reader.fail(
      `the segments of opcode 0x${opcode.toString(16)} with modifier ${opcodeModifier} are not known`,
    );
  } else if (opcode === WqeOpcode.umr) {
    takeUmr(reader);
  } else if (opcode === WqeOpcode.flowTableAccess) {
    reader.take('flowUpdate', FlowUpdateSegment);
    reader.takeInline(reader.left);
  } else if (opcode in NETWORK_OPERATIONS) {
    takeTransport(reader, transport ?? likelyTransport(reader, opcode, ds));
    reader.takeOperation(NETWORK_OPERATIONS, opcode);
  } else {
    reader.takeOperation(LOCAL_OPERATIONS, opcode);
  }
  reader.takeGatherList(DataSegment, InlineHeader);
  return reader.finish();
}

/**
 * Finds the segments of a receive WQE, and no bytes make it throw. One of a shared or striding queue (`srq`)
 * starts with a link, and one of a `signed` queue with a signature.
 */
export function splitReceiveWqe(
  bytes: Uint8Array,
  queue: 'rq' | 'srq' | 'signed' = 'rq',
): SplitWqe {
  checkChoice('queue', queue, ['rq', 'srq', 'signed']);
  const reader = new WqeReader(bytes);
  if (queue === 'srq') reader.take('next', SrqNextSegment);
  if (queue === 'signed') reader.take('signature', ReceiveSignatureSegment);
  reader.takeScatterList(DataSegment);
  return reader.finish();
}

function likelyTransport(reader: WqeReader, opcode: number, ds: number): Transport {
  if (opcode === WqeOpcode.multiPacketSend) return 'ethernet';
  const isLso = opcode === WqeOpcode.lso;
  const isSend = opcode === WqeOpcode.send || opcode === WqeOpcode.sendWithImmediate;
  const data = reader.peek(DataSegment.decode);
  if (!data || !(isSend || isLso)) return isLso ? 'ethernet' : 'rc';

  const inlineUnits = Math.ceil((InlineHeader.size + data.byteCount) / UNIT);
  if (isSend && data.inline && ds === 1 + inlineUnits) return 'rc';

  // A UD address vector has zeros where a pointer has its key.
  const afterVector = ControlSegment.size + DatagramSegment.size;
  if (data.lkey === 0 && reader.peek(DatagramSegment.get.extended) && ds * UNIT >= afterVector) {
    const next = reader.bytes.subarray(afterVector, Math.min(afterVector + UNIT, ds * UNIT));
    const isPadded = next.length === UNIT && next.every((byte) => byte === 0);
    return isLso || isPadded ? 'ipoib' : 'ud';
  }
  // Drivers leave out empty pointers, so a count of 0 is an Ethernet segment or a 2 GiB buffer.
  const startsEmpty = data.byteCount === 0 && !data.inline && ds > 2;
  return isLso || (startsEmpty && reader.peek(EthernetSegment.get.mss) === 0) ? 'ethernet' : 'rc';
}

function takeTransport(reader: WqeReader, transport: Transport): void {
  if (transport === 'xrc') reader.take('xrc', XrcSegment);
  if (transport === 'ud' || transport === 'dc' || transport === 'ipoib') {
    const isShort = reader.peek(DatagramSegment.get.extended) === false;
    reader.take('datagram', isShort ? ShortDatagramSegment : DatagramSegment);
  }
  if (transport === 'ipoib') reader.skip('the padding after the datagram segment', UNIT);
  if (transport === 'ethernet' || transport === 'ipoib') takeEthernet(reader);
}

function takeEthernet(reader: WqeReader): void {
  const at = reader.take('ethernet', EthernetSegment);
  if (at === undefined) return;
  const { insertVlan, insertTrailer, inlineHeaderSize } = EthernetSegment.decode(reader.bytes, at);
  if (insertVlan || insertTrailer) return;
  reader.takeInline(inlineHeaderSize, at + EthernetSegment.offsetOf('inlineHeaderStart'));
}

function takeUmr(reader: WqeReader): void {
  const { bytes } = reader;
  const control = reader.take('umrControl', UmrControlSegment);
  const context = reader.take('memoryKey', MemoryKeyContext);
  if (control === undefined || context === undefined) return;
  if (!UmrControlSegment.get.inline(bytes, control)) return;

  // Translations are padded to whole blocks.
  const size = UNIT * UmrControlSegment.get.translationsSize(bytes, control);
  const end = reader.at + Math.ceil(size / BLOCK_SIZE) * BLOCK_SIZE;
  const isPaged = MemoryKeyContext.get.accessMode(bytes, context) === AccessMode.mtt;
  const repeats = !isPaged && reader.peek(RepeatBlock.get.operation) === REPEAT_OPERATION;
  if (repeats && reader.hasMore && size > 0) reader.take('repeatBlock', RepeatBlock);
  const Entry = isPaged ? MttEntry : repeats ? RepeatEntry : KlmEntry;
  while (reader.hasMore && reader.at < end) reader.take('translation', Entry);
  while (reader.hasMore && reader.left >= SignatureBsf.size) {
    const isCrypto = reader.peek(SignatureBsf.get.bsfType) === CRYPTO_BSF_TYPE;
    reader.take('bsf', isCrypto ? CryptoBsf : SignatureBsf);
  }
  reader.takeInline(reader.left);
}
