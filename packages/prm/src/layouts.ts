import type { Layout } from '@ibkit/codec';
import * as arbel from './arbel/index.js';
import * as hermon from './hermon/index.js';
import * as mlx5 from './mlx5/index.js';

function isLayout(value: unknown): value is Layout {
  return (value as Partial<Layout>).kind === 'struct';
}

/** Every layout of every family. No two have the same `name`, or the same `label`. */
export const LAYOUTS: readonly Layout[] = [arbel, hermon, mlx5]
  .flatMap((family): unknown[] => Object.values(family))
  .filter(isLayout);
