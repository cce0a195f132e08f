export type { SweepResult } from './subnet-manager.js';
export { SubnetManager } from './subnet-manager.js';
