import { ARBEL } from './arbel/index.js';
import type { Family } from './family.js';
import { MLX5 } from './mlx5/index.js';

/** Whose WQEs and CQEs an adapter uses: ConnectX-4 (Shomron) and later, or InfiniHost III. */
export type FamilyName = 'mlx5' | 'arbel';

export const FAMILIES: Readonly<Record<FamilyName, Family>> = { mlx5: MLX5, arbel: ARBEL };
