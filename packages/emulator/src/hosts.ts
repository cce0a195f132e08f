import type { Fabric } from '@ibkit/fabric';
import type { Adapter } from '@ibkit/hca';
import { InputError } from './input-error.js';

export function hostNamed(fabric: Fabric, hosts: readonly Adapter[], name: string): Adapter {
  const node = fabric.findNode(name);
  const host = hosts.find((adapter) => adapter.node === node);
  if (host) return host;
  throw new InputError(node ? `"${name}" is not an active host` : `no node is called "${name}"`);
}
