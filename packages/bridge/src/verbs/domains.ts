// Protection domains, and the regions, windows and address handles in them.
import { constants } from 'node:os';
import type { Input, Value } from '@ibkit/codec';
import { type Path, ProtectionDomain } from '@ibkit/hca';
import { Refusal } from '../server/session.js';
import { AccessFlag, AhAttr, accessFlags, accessOf } from './abi.js';
import { type Context, invalid, unsupported } from './context.js';
import * as verbs from './messages.js';

const PAGE_BYTES = 4096n;

export function serveDomains(context: Context): void {
  const { adapter, objects, memory } = context;
  const domain = (handle: number): ProtectionDomain => objects.get(handle, ProtectionDomain);

  context.on(verbs.VerbsCreatePd, (_, __, calls) => {
    const { handle } = objects.add(adapter.createProtectionDomain(memory));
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
    if (!memory.canPin(thread, address, length, writes)) throw new Refusal(constants.errno.EFAULT);
    const range = { address, length: Number(length), iova: flags & zeroBased ? 0n : iova };
    const { handle, object } = objects.add(domain(pd).registerRange(range, access));
    calls.send(verbs.VerbsCreated, { handle, number: object.key });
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
}

export function pathOf({ dlid, sl, srcPathBits, isGlobal, grh }: Value<typeof AhAttr>): Path {
  const global = isGlobal ? { ...grh, gidIndex: grh.sgidIndex } : undefined;
  return { dlid, sl, pathBits: srcPathBits, global };
}

export function ahAttrOf(path: Path, portNum: number): Input<typeof AhAttr> {
  const { dlid, sl = 0, pathBits: srcPathBits = 0, global } = path;
  const attr = { dlid, sl, srcPathBits, portNum };
  if (!global) return attr;
  const { dgid, gidIndex: sgidIndex = 0, flowLabel = 0, hopLimit = 0, trafficClass = 0 } = global;
  return { ...attr, isGlobal: 1, grh: { dgid, sgidIndex, flowLabel, hopLimit, trafficClass } };
}
