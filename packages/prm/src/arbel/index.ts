export * from './completions.js';
export * from './doorbells.js';
export * from './segments.js';
export * from './wqe.js';
