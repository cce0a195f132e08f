export * from './completions.js';
export * from './contexts.js';
export * from './doorbells.js';
export * from './events.js';
export * from './memory-keys.js';
export * from './segments.js';
export * from './wqe.js';
