import { constants } from 'node:os';
import type { Adapter } from '@ibkit/hca';
import { DEVICE_NAME } from '../device.js';
import { ProtocolError } from '../protocol/frames.js';
import { Done } from '../protocol/message.js';
import * as verbs from '../protocol/verbs.js';
import { Refusal, type Service } from '../server/session.js';
import { serveCompletions } from './completions.js';
import { Context } from './context.js';
import { serveDevice } from './device.js';
import { serveDomains } from './domains.js';
import { serveModifyQp } from './modify-qp.js';
import { servePosting } from './posting.js';
import { serveQueuePairs } from './queue-pairs.js';

/** Turns the calls of libibverbs into those of an adapter, which judges and carries out each. */
export function verbsService(adapters: readonly Adapter[]): Service {
  const byNode = new Map(adapters.map((adapter) => [adapter.node, adapter]));
  return (session) => {
    const adapter = byNode.get(session.node);
    if (!adapter) throw new Refusal(constants.errno.ENXIO);
    let isOpen = false;
    session.on(verbs.VerbsFind, (_, __, calls) =>
      calls.send(verbs.VerbsDevice, { name: DEVICE_NAME, guid: adapter.node.spec.guid }),
    );
    session.on(verbs.VerbsOpen, (request, _, calls) => {
      if (isOpen) throw new ProtocolError('it opened a second device');
      serveContext(new Context(session, adapter, request));
      isOpen = true;
      calls.send(Done, {});
    });
  };
}

function serveContext(context: Context): void {
  serveDevice(context);
  serveDomains(context);
  serveCompletions(context);
  serveQueuePairs(context);
  serveModifyQp(context);
  servePosting(context);
  context.on(verbs.VerbsDestroy, ({ handle }, _, calls) => {
    const entry = context.objects.entry(handle);
    context.destroy(entry);
    calls.send(verbs.VerbsDestroyed, entry.taken);
  });
  context.on(verbs.VerbsClose, (_, __, calls) => {
    context.close();
    calls.send(Done, {});
  });
}
