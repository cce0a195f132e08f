import type { Layout } from '@ibkit/codec';

/** Where one header or attribute lies in the bytes that were parsed. */
export interface Layer {
  /** Its role here, in camelCase: `lrh`, `mad`, `portInfo`. */
  readonly name: string;
  /** Its table: `layout.decode(bytes, offset)` reads it. */
  readonly layout: Layout;
  /** Its first byte. */
  readonly offset: number;
}
