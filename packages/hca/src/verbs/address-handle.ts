import { checkPath } from '../common/checks.js';
import type { Path } from '../common/work.js';
import { portNumbered } from '../wire/port-tables.js';
import type { Domain } from './driver.js';
import { Lifetime } from './lifetime.js';
import { AddressHandle } from './model.js';

/** Only the driver knows of it: a datagram's WQE carries the path itself. */
export class Ah extends AddressHandle {
  readonly path: Path;
  readonly port: number;
  readonly lifetime: Lifetime;

  constructor(
    readonly domain: Domain,
    path: Path,
    port: number,
  ) {
    super();
    this.path = checkPath(path);
    this.port = portNumbered(domain.adapter.node, port).number;
    this.lifetime = new Lifetime('address handle', [domain.lifetime]);
  }

  destroy(): void {
    this.lifetime.end();
  }
}
