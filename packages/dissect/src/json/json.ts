/** What `JSON.stringify` takes as it is. */
export type Json = string | number | boolean | null | Json[] | JsonObject;

/** An object of such values. */
export interface JsonObject {
  /** A member. */
  [key: string]: Json;
}
