// Apart from the code that acts on them, so that the command line can list them without loading it.
export const PATTERNS = ['none', 'pair', 'permutation', 'incast', 'all-to-all'] as const;
export const OPERATIONS = ['write', 'read', 'send'] as const;
export const MISTAKES = ['badLocalKey', 'badRemoteKey', 'noReceive', 'shortReceive'] as const;
export const FAMILIES = ['mlx5', 'arbel'] as const;
export const DEFAULT_TOPOLOGY = 'fat-tree:8x2';
