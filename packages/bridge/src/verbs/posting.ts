// Work requests, from the library's form to the adapter's.
import type { Layout, Value } from '@ibkit/codec';
import {
  AddressHandle,
  MemoryWindow,
  QueuePair,
  type Segment,
  type SendRequest,
  SharedReceiveQueue,
  type TransferRequest,
} from '@ibkit/hca';
import { ProtocolError } from '../protocol/frames.js';
import * as verbs from '../protocol/verbs.js';
import {
  AccessFlag,
  accessOf,
  SendFlag,
  Sge,
  swap32,
  UNSUPPORTED_OPCODES,
  WrOpcode,
} from '../protocol/verbs-abi.js';
import type { Channel } from '../server/channel.js';
import { type Context, invalid, unsupported } from './context.js';
import type { Objects } from './objects.js';

/** Reads a list of requests, each with its segments or its inline data. */
class Requests {
  #at = 0;

  constructor(private readonly bytes: Buffer) {}

  get remain(): boolean {
    return this.#at < this.bytes.length;
  }

  next<Decoded>(layout: { size: number; decode(bytes: Uint8Array, at: number): Decoded }): Decoded {
    return layout.decode(this.bytes, this.#pass(layout.size));
  }

  segments(count: number): Segment[] {
    const segments: Segment[] = [];
    while (segments.length < count) {
      const { addr: address, length, lkey: key } = this.next(Sge);
      segments.push({ address, length, key });
    }
    return segments;
  }

  inline(length: number): Uint8Array {
    return this.bytes.subarray(this.#pass(length), this.#at);
  }

  #pass(length: number): number {
    this.#at += length;
    if (this.#at > this.bytes.length) throw new ProtocolError('a work request is cut short');
    return this.#at - length;
  }
}

export function servePosting(context: Context): void {
  const { objects } = context;

  /** Stops at the first that is refused, and tells the client how far it got. */
  const postEach = (
    call: Pick<Layout, 'name'>,
    tail: Buffer,
    calls: Channel,
    post: (requests: Requests) => void,
  ): void => {
    let count = 0;
    try {
      for (const requests = new Requests(tail); requests.remain; count++) post(requests);
      calls.send(verbs.VerbsPosted, { count });
    } catch (error) {
      const { errno, message } = context.refusalFor(error, call);
      calls.send(verbs.VerbsPosted, { count, error: errno }, Buffer.from(message));
    }
  };

  context.on(verbs.VerbsPostSend, ({ qp: handle, allOrNone }, tail, calls) => {
    const qp = objects.get(handle, QueuePair);
    postEach(verbs.VerbsPostSend, tail, calls, (requests) => {
      if (!allOrNone) return qp.postSend(withAtomicSize(readSend(requests, qp, objects)));
      const all: SendRequest[] = [];
      while (requests.remain) all.push(readSend(requests, qp, objects));
      qp.postSends(all);
    });
  });
  context.on(verbs.VerbsPostRecv, ({ queue: handle }, tail, calls) => {
    const { object } = objects.entry(handle);
    const queue = object instanceof QueuePair ? object : objects.get(handle, SharedReceiveQueue);
    postEach(verbs.VerbsPostRecv, tail, calls, (requests) => {
      const { id, segments } = requests.next(verbs.VerbsRecv);
      queue.postReceive({ id, local: requests.segments(segments) });
    });
  });
}

function readSend(requests: Requests, qp: QueuePair, objects: Objects): SendRequest {
  const work = requests.next(verbs.VerbsSend);
  const { id, flags, remoteAddress: address, rkey: key } = work;
  const local = requests.segments(work.segments);
  const inline = work.inlineBytes > 0 ? requests.inline(work.inlineBytes) : undefined;
  if (flags & SendFlag.checksum) unsupported('checksum offload');
  const signaled = (flags & SendFlag.signaled) !== 0;
  const fence = (flags & SendFlag.fence) !== 0;
  const remote = { address, key };
  const to = qp.type === 'ud' ? destinationOf(work, objects) : undefined;
  const transfer = (
    operation: TransferRequest['operation'],
    immediate?: number,
    invalidate?: number,
  ): TransferRequest => {
    const solicited = (flags & SendFlag.solicited) !== 0;
    const gathered = inline ? undefined : local;
    return {
      id,
      operation,
      signaled,
      fence,
      solicited,
      local: gathered,
      inline,
      remote,
      to,
      immediate,
      invalidate,
    };
  };
  switch (work.opcode) {
    case WrOpcode.send:
      return transfer('send');
    case WrOpcode.sendWithImmediate:
      return transfer('send', swap32(work.immediate));
    case WrOpcode.sendWithInvalidate:
      return transfer('send', undefined, work.immediate);
    case WrOpcode.write:
      return transfer('write');
    case WrOpcode.writeWithImmediate:
      return transfer('write', swap32(work.immediate));
    case WrOpcode.read:
      return transfer('read');
    case WrOpcode.fetchAdd:
      return { id, operation: 'fetchAdd', signaled, fence, local, remote, add: work.compareAdd };
    case WrOpcode.compareSwap: {
      const { compareAdd: compare, swap } = work;
      return { id, operation: 'compareSwap', signaled, fence, local, remote, compare, swap };
    }
    case WrOpcode.localInvalidate:
      return { id, operation: 'localInvalidate', signaled, fence, key: work.immediate };
    case WrOpcode.bindWindow:
      return {
        ...{ id, operation: 'bindWindow', signaled, fence, key },
        window: objects.get(work.window, MemoryWindow),
        target: { address, length: Number(work.bindLength), key: work.bindKey },
        access: accessOf(work.bindAccess),
        zeroBased: (work.bindAccess & AccessFlag.zeroBased) !== 0,
      };
    default:
      return UNSUPPORTED_OPCODES.includes(work.opcode)
        ? unsupported(`opcode ${work.opcode}`)
        : invalid(`there is no opcode ${work.opcode}`);
  }
}

/** libmlx5's `ibv_post_send` takes an atomic's segment as 8 bytes, whatever length it has. */
function withAtomicSize(request: SendRequest): SendRequest {
  if (request.operation !== 'fetchAdd' && request.operation !== 'compareSwap') return request;
  const [segment, ...others] = request.local as Segment[];
  if (!segment?.length || others.length > 0) return request;
  return { ...request, local: { ...segment, length: 8 } };
}

function destinationOf(
  { ah, remoteQpn, remoteQkey }: Value<typeof verbs.VerbsSend>,
  objects: Objects,
): TransferRequest['to'] {
  return { handle: objects.get(ah, AddressHandle), qpn: remoteQpn, qKey: remoteQkey };
}
