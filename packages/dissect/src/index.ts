export type { Json, JsonObject } from './json.js';
export { jsonOf } from './json.js';
