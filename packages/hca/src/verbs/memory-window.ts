import type { Domain } from './driver.js';
import { Lifetime } from './lifetime.js';
import { MemoryWindow } from './model.js';

export class Mw extends MemoryWindow {
  key: number;
  readonly lifetime: Lifetime;

  constructor(
    readonly domain: Domain,
    readonly type: 1 | 2,
  ) {
    super();
    this.key = domain.adapter.face.create({ kind: 'window', domain: domain.number, type });
    this.lifetime = new Lifetime('memory window', [domain.lifetime]);
  }

  destroy(): void {
    if (this.lifetime.end()) this.domain.adapter.face.destroy('window', this.key);
  }
}
