import type { KeyTable } from '@ibkit/codec';
import { PERMISSIVE_LID } from '@ibkit/packet';
import type { GlobalRoute, Path } from '../work.js';
import { checkKnown, checkWhole, invalid } from './errors.js';
import { Lifetime } from './lifetime.js';
import { LIMITS } from './limits.js';
import type { ProtectionDomain } from './protection-domain.js';

const PATH: KeyTable<Path> = { dlid: true, sl: true, pathBits: true, global: true };
const GLOBAL_ROUTE: KeyTable<GlobalRoute> = {
  dgid: true,
  gidIndex: true,
  hopLimit: true,
  trafficClass: true,
  flowLabel: true,
};

/** A path that datagrams can take. */
export class AddressHandle {
  /** The domain that made it. */
  readonly domain: ProtectionDomain;
  /** As it was given, with the defaults filled in. */
  readonly path: Path;
  /** The number of the port that it was made for. */
  readonly port: number;
  /** @internal */
  readonly lifetime: Lifetime;

  /** @internal */
  constructor(domain: ProtectionDomain, path: Path, port: number) {
    this.domain = domain;
    this.path = checkPath(path);
    this.port = domain.adapter.portNumbered(port).number;
    this.lifetime = new Lifetime('address handle', [domain.lifetime]);
  }

  /** Requests that are posted already have their own copy of the path. */
  destroy(): void {
    this.lifetime.end();
  }
}

export function checkGid(name: string, gid: Uint8Array): Uint8Array {
  if (gid instanceof Uint8Array && gid.length === 16) return new Uint8Array(gid);
  return invalid(`${name} must be 16 bytes`);
}

/** Returns a copy, with the defaults filled in. */
export function checkPath(path: Path): Path {
  if (typeof path !== 'object' || path === null) invalid('a path must be an object with a dlid');
  checkKnown('path', path, PATH);
  const { dlid, sl = 0, pathBits = 0, global } = path;
  if (global !== undefined) checkKnown('path.global', global, GLOBAL_ROUTE);
  return Object.freeze({
    dlid: checkWhole('dlid', dlid, 1, PERMISSIVE_LID - 1),
    sl: checkWhole('sl', sl, 0, 15),
    pathBits: checkWhole('pathBits', pathBits, 0, 127),
    global: global && {
      dgid: checkGid('dgid', global.dgid),
      gidIndex: checkWhole('gidIndex', global.gidIndex ?? 0, 0, LIMITS.gids - 1),
      hopLimit: checkWhole('hopLimit', global.hopLimit ?? 0, 0, 255),
      trafficClass: checkWhole('trafficClass', global.trafficClass ?? 0, 0, 255),
      flowLabel: checkWhole('flowLabel', global.flowLabel ?? 0, 0, 0xfffff),
    },
  });
}
