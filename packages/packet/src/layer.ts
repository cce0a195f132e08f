import type { Layout } from '@ibkit/codec';

/** Where one header or attribute lies in the bytes that were parsed. */
export interface Layer {
  /** Its role here, in camelCase: `lrh`, `mad`, `portInfo`. */
  readonly name: string;
  readonly layout: Layout;
  readonly offset: number;
}
