import type { Location } from './location.js';
import { checkMask, type RateMasks } from './stated-rate.js';
import type { SettingStatement } from './syntax.js';
import type { NodeKind, NodeSpec } from './topology.js';
import type { Warnings } from './warnings.js';

const GUID_SETTINGS: Record<string, NodeKind> = {
  switchguid: 'switch',
  caguid: 'adapter',
  hcaguids: 'adapter',
  rtguid: 'router',
};

/** The ids that `ibnetdiscover` makes, which hold the node's GUID. */
export const GUID_ID = /^([SHR])-([0-9a-f]{16})$/i;

const UNUSED = 'settings that have no effect';

type Identity = Pick<NodeSpec, 'guid' | 'systemImageGuid' | 'vendorId' | 'deviceId'>;

/** The `name=value` lines of a topology file, which describe the nodes that follow them. */
export class Settings {
  /** The first line that describes a node that has not come yet. */
  awaitingNode: Location | undefined;

  // As in ibsim, for nodes whose file gives no GUID.
  readonly #guidBase = { adapter: 0x100000n, switch: 0x200000n, router: 0x300000n };
  readonly #nextGuid = { ...this.#guidBase };
  readonly #masks: RateMasks = {};
  #deviceId = 0;
  #nextNode: { vendorId?: number; systemImageGuid?: bigint; port0Guid?: bigint } = {};

  /** By name, or for a GUID by the kind of node: the settings that no node has followed yet. */
  readonly #unused = new Map<string, { readonly name: string; readonly where: Location }>();

  constructor(private readonly warnings: Warnings) {}

  apply({ name, relative, value, portGuid }: SettingStatement, where: Location): void {
    const kind = GUID_SETTINGS[name];
    if (relative && !kind) throw where.error(`expected = after ${name}; only a node's GUID has +`);
    // An offset builds on the line before it.
    if (!relative) this.#warnIfUnused(kind ?? name);
    if (name !== 'pdebug') this.#unused.set(kind ?? name, { name, where });
    if (portGuid && kind !== 'switch' && BigInt(`0x${portGuid}`) !== BigInt(value)) {
      this.warnings.add(
        where,
        `(${portGuid}) is skipped: only switchguid has a port's GUID`,
        UNUSED,
      );
    }
    if (kind) {
      if (!relative) this.#guidBase[kind] = BigInt(value);
      this.#nextGuid[kind] = checkGuid(
        this.#guidBase[kind] + (relative ? BigInt(value) : 0n),
        where,
      );
      if (kind === 'switch' && portGuid && BigInt(`0x${portGuid}`) !== this.#nextGuid[kind]) {
        this.#nextNode.port0Guid = BigInt(`0x${portGuid}`);
      }
    } else if (name === 'sysimgguid') {
      this.#nextNode.systemImageGuid = checkGuid(BigInt(value), where);
    } else if (name === 'vendid') {
      this.#nextNode.vendorId = where.checkRange(name, Number(value), 0, 0xffffff);
      this.awaitingNode ??= where;
    } else if (name === 'devid') {
      this.#deviceId = where.checkRange(name, Number(value), 0, 0xffff);
    } else if (name === 'width' || name === 'speed' || name === 'extspeed') {
      this.#masks[name] = checkMask(name, Number(value), where);
    }
  }

  /** The masks, for a port line that uses them. */
  useMasks(): RateMasks {
    if (this.#unused.size > 0) for (const name in this.#masks) this.#unused.delete(name);
    return this.#masks;
  }

  /** At the end of the file. */
  finish(): void {
    for (const key of this.#unused.keys()) this.#warnIfUnused(key);
  }

  #warnIfUnused(key: string): void {
    const unused = this.#unused.get(key);
    if (unused) this.warnings.add(unused.where, `this ${unused.name} applies to no node`, UNUSED);
  }

  /** Uses up the settings of the next node. */
  identify(kind: NodeKind, id: string, portCount: number): Identity & { port0Guid: bigint } {
    const inId = GUID_ID.exec(id)?.[2];
    const stated = this.#nextGuid[kind];
    const guid = inId ? BigInt(`0x${inId}`) : stated;
    const { vendorId = 0, systemImageGuid = guid, port0Guid = guid } = this.#nextNode;
    const step = BigInt(kind === 'switch' ? 1 : portCount + 1);
    this.#nextGuid[kind] = BigInt.asUintN(64, stated + step);
    this.#nextNode = {};
    for (const key of [kind, 'vendid', 'devid', 'sysimgguid']) this.#unused.delete(key);
    this.awaitingNode = undefined;
    // Some tools put a chassis' GUIDs on the `switchguid=` line of each of its switches.
    const ownPort0Guid = guid === stated ? port0Guid : guid;
    return { guid, systemImageGuid, vendorId, deviceId: this.#deviceId, port0Guid: ownPort0Guid };
  }
}

function checkGuid(guid: bigint, where: Location): bigint {
  if (guid < 2n ** 64n) return guid;
  throw where.error(`0x${guid.toString(16)} is too large for a GUID, which has 64 bits`);
}
