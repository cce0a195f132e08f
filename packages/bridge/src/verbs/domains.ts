// Protection domains, and the regions, windows and address handles in them.
import { constants } from 'node:os';
import type { Input, Value } from '@ibkit/codec';
import { type Path, ProtectionDomain } from '@ibkit/hca';
import { Done } from '../protocol/message.js';
import * as verbs from '../protocol/verbs.js';
import { AccessFlag, AhAttr, accessFlags, accessOf } from '../protocol/verbs-abi.js';
import { type Context, invalid, unsupported } from './context.js';
import { MAX_REGION_BYTES } from './registered-memory.js';
import { StalePages } from './stale-pages.js';

const PAGE_BYTES = 4096n;

export function serveDomains(context: Context): void {
  const { adapter, objects, memory, registered } = context;
  const domain = (handle: number): ProtectionDomain => objects.get(handle, ProtectionDomain);

  context.on(verbs.VerbsCreatePd, (_, __, calls) => {
    const { handle } = objects.add(adapter.createProtectionDomain(registered));
    calls.send(verbs.VerbsCreated, { handle });
  });
  context.on(verbs.VerbsCreateMr, (request, _, calls) => {
    const { pd, address, length, iova, access: flags, thread } = request;
    const access = accessOf(flags);
    const { zeroBased, onDemand, hugePages, optional } = AccessFlag;
    if (flags & onDemand) unsupported('on-demand paging');
    if (flags & ~(accessFlags(access) | zeroBased | hugePages | optional)) {
      invalid('an access flag is unknown');
    }
    if ((address ^ iova) % PAGE_BYTES) invalid('the iova and the address differ within a page');
    const writes = access.includes('localWrite') || access.includes('bindWindow');
    const sharing = memory.sharingOf(thread, address, length, writes);
    if (!sharing) {
      const why = `part of the range is not mapped for ${writes ? 'writing' : 'reading'}, or is past the end of its file`;
      throw context.refusal(constants.errno.EFAULT, why);
    }
    if (length > MAX_REGION_BYTES) invalid('the range is longer than max_mr_size');
    const range = { address: registered.freeAddress(), length: Number(length) };
    const region = domain(pd).registerRange(
      { ...range, iova: flags & zeroBased ? 0n : iova },
      access,
    );
    const { handle } = objects.add(region);
    const { key } = region;
    registered.add(handle, range.address, {
      key,
      start: Number(address),
      length: range.length,
      sharing,
    });
    calls.send(verbs.VerbsCreated, { handle, number: key });
  });
  context.on(verbs.VerbsCreateMw, ({ pd, type }, _, calls) => {
    const { handle, object } = objects.add(domain(pd).createMemoryWindow(type as 1 | 2));
    calls.send(verbs.VerbsCreated, { handle, number: object.key });
  });
  context.on(verbs.VerbsCreateAh, ({ pd }, tail, calls) => {
    const attr = AhAttr.decode(tail);
    const { handle } = objects.add(domain(pd).createAddressHandle(pathOf(attr), attr.portNum));
    calls.send(verbs.VerbsCreated, { handle });
  });
  serveStalePages(context);
}

/** These calls never fail: the program makes them from inside `free`, perhaps as it deregisters. */
function serveStalePages({ session, registered }: Context): void {
  const serve = (
    layout: typeof verbs.VerbsLosePages,
    change: 'lose' | 'suspend' | 'resume',
  ): void =>
    session.on(layout, (pages, _, channel) => {
      const region = registered.get(pages.mr);
      if (region && !(pages.sparesShared && region.sharing === 'shared')) {
        region.stale ??= new StalePages();
        region.stale[change]({
          start: Number(pages.start),
          end: Number(pages.end),
          cause: pages.cause,
        });
      }
      channel.send(Done, {});
    });
  serve(verbs.VerbsLosePages, 'lose');
  serve(verbs.VerbsSuspendPages, 'suspend');
  serve(verbs.VerbsResumePages, 'resume');
}

/** Drivers keep the low 7 bits. */
const MAX_PATH_BITS = 0x7f;

export function pathOf(attr: Value<typeof AhAttr>): Path {
  const { dlid, sl, srcPathBits, isGlobal } = attr;
  const { dgid, sgidIndex: gidIndex, hopLimit, trafficClass, flowLabel } = attr.grh;
  const global = isGlobal ? { dgid, gidIndex, hopLimit, trafficClass, flowLabel } : undefined;
  return { dlid, sl, pathBits: srcPathBits & MAX_PATH_BITS, global };
}

export function ahAttrOf(path: Path, portNum: number): Input<typeof AhAttr> {
  const { dlid, sl = 0, pathBits: srcPathBits = 0, global } = path;
  const attr = { dlid, sl, srcPathBits, portNum };
  if (!global) return attr;
  const { dgid, gidIndex: sgidIndex = 0, flowLabel = 0, hopLimit = 0, trafficClass = 0 } = global;
  return { ...attr, isGlobal: 1, grh: { dgid, sgidIndex, flowLabel, hopLimit, trafficClass } };
}
