// The LIDs and port GUIDs of a topology file, which no two ports can share.
import { formatGuid, MAX_UNICAST_LID, PERMISSIVE_LID } from '@ibkit/packet';
import type { Location } from './location.js';
import type { NodeRecord, Records } from './records.js';
import type { PortAddress } from './topology.js';

interface Owner {
  readonly node: NodeRecord;
  readonly address: PortAddress;
}

const placeOf = ({ node, address }: Owner): Location =>
  node.ports.get(address.port)?.where ?? node.where;

const nameOf = ({ node, address: { port } }: Owner): string =>
  `"${node.spec.id}"${port > 0 ? `[${port}]` : ''}`;

const cite = (other: Owner, from: Owner): string =>
  `${nameOf(other)} at ${placeOf(other).seenFrom(placeOf(from))}`;

/** These are warnings, since a dump of a fabric that no manager has swept can have any of them. */
export function checkAddresses(records: Records): void {
  const owners = [...records.nodes.values()].flatMap((node) =>
    node.spec.addresses.map((address) => ({ node, address })),
  );
  checkLids(owners, records);
  separateGuids(owners, records);
}

function checkLids(owners: readonly Owner[], { warnings }: Records): void {
  const byLid = new Map<number, Owner>();
  for (const owner of owners) {
    const { lid, lmc } = owner.address;
    // A port with no LID shows one or the other.
    if (lid === 0 || lid === PERMISSIVE_LID) continue;
    const warn = (fault: string): void =>
      warnings.add(
        placeOf(owner),
        `LID ${lid} of ${nameOf(owner)} ${fault}`,
        'LIDs that are wrong',
      );
    if (lid > MAX_UNICAST_LID) {
      warn('is a multicast LID; the subnet manager replaces it');
      continue;
    }
    const count = 2 ** lmc;
    if (lid % count !== 0) warn(`is no multiple of ${count}, as LMC ${lmc} needs`);
    const lids = Array.from({ length: count }, (_, i) => lid - (lid % count) + i);
    const twin = byLid.get(lids.find((each) => byLid.has(each)) ?? 0);
    if (twin?.address.lid === lid) {
      warn(`is also that of ${cite(twin, owner)}; the subnet manager gives one of them another`);
    } else if (twin) {
      const { address } = twin;
      warn(`(LMC ${lmc}) overlaps LID ${address.lid} (LMC ${address.lmc}) of ${cite(twin, owner)}`);
    }
    for (const each of lids) if (!byLid.has(each)) byLid.set(each, owner);
  }
}

/** No subnet manager could mend a shared GUID: paths and groups would lead to the wrong port. */
function separateGuids(owners: readonly Owner[], { warnings }: Records): void {
  const byGuid = new Map(owners.toReversed().map((owner) => [owner.address.guid, owner]));
  let spare = 0x400000n;
  for (const owner of owners) {
    const { node, address } = owner;
    const twin = byGuid.get(address.guid)!;
    if (twin === owner) continue;
    do spare++;
    while (byGuid.has(spare));
    const { addresses } = node.spec;
    addresses[addresses.indexOf(address)] = { ...address, guid: spare };
    warnings.add(
      placeOf(owner),
      `${nameOf(owner)} has the port GUID of ${cite(twin, owner)}; using ${formatGuid(spare)}`,
      'port GUIDs that are repeated',
    );
  }
}
