export * as mlx5 from './mlx5/index.js';
export { CompletionSyndrome } from './syndromes.js';
