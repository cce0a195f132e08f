// Completions stay in the adapter's ring until the program polls, so a queue fills when it should.
// The client only hears that a queue is no longer empty, which makes an empty poll cheap.
import { CompletionQueue, type WorkCompletion } from '@ibkit/hca';
import * as verbs from '../protocol/verbs.js';
import { swap32, WC_OPCODES, WC_STATUSES, Wc, WcFlag } from '../protocol/verbs-abi.js';
import type { Channel } from '../server/channel.js';
import type { Context } from './context.js';
import type { Entry } from './objects.js';

const MOST_AT_ONCE = 2 ** 16;

export function serveCompletions(context: Context): void {
  const { adapter, objects, news } = context;

  context.on(verbs.VerbsCreateCq, ({ cookie, depth, mailbox }, _, calls) => {
    const channel = mailbox ? context.mailbox(mailbox) : undefined;
    const entry = objects.add(adapter.createCompletionQueue(depth), cookie);
    entry.mailbox = channel;
    entry.object.onCompletion(() => {
      if (entry.isAnnounced) return;
      entry.isAnnounced = true;
      news.send(verbs.VerbsNews, { cq: entry.handle });
    });
    calls.send(verbs.VerbsCreated, { handle: entry.handle, number: entry.object.depth });
  });
  context.on(verbs.VerbsPoll, ({ cq, most }, _, calls) => {
    const entry = objects.entry(cq, CompletionQueue);
    const completions = entry.object.poll(Math.min(most, MOST_AT_ONCE));
    const tail = Buffer.allocUnsafe(completions.length * Wc.size);
    for (const [i, completion] of completions.entries()) encode(completion, tail, i * Wc.size);
    answer(entry, calls, tail);
  });
  context.on(verbs.VerbsArm, ({ cq, solicitedOnly }, _, calls) => {
    const entry = objects.entry(cq, CompletionQueue);
    const open = (): Uint8Array => {
      entry.taken.cqEvents++;
      return verbs.VerbsEvent.encode({ cookie: entry.cookie });
    };
    const notify = (): void => entry.mailbox?.post({ about: entry, open });
    entry.object.arm(notify, { solicitedOnly: solicitedOnly !== 0 });
    answer(entry, calls);
  });
}

function answer(entry: Entry<CompletionQueue>, calls: Channel, completions?: Uint8Array): void {
  entry.isAnnounced = entry.object.size > 0;
  calls.send(verbs.VerbsPolled, { more: Number(entry.isAnnounced) }, completions);
}

function encode(completion: WorkCompletion, into: Buffer, at: number): void {
  const { id, status, operation, length, qpn, source, immediate, invalidated } = completion;
  const wcFlags =
    (source?.hasGrh ? WcFlag.grh : 0) |
    (immediate === undefined ? 0 : WcFlag.withImmediate) |
    (invalidated === undefined ? 0 : WcFlag.withInvalidate);
  const wc = {
    wrId: id,
    status: WC_STATUSES[status],
    opcode: WC_OPCODES[operation],
    byteLen: length,
    invalidatedRkey: invalidated ?? swap32(immediate ?? 0),
    qpNum: qpn,
    srcQp: source?.qpn ?? 0,
    wcFlags,
    slid: source?.lid ?? 0,
    sl: source?.sl ?? 0,
    dlidPathBits: source?.pathBits ?? 0,
  };
  Wc.encode(wc, into, at);
}
