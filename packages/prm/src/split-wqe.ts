import type { Layout } from '@ibkit/codec';

/** One segment of a WQE. All of its bytes are there: `layout.decode(bytes, offset)` reads it. */
export interface WqeSegment {
  /** Its role, such as `control` or `data`. A role may repeat. */
  readonly name: string;
  /** Its table. */
  readonly layout: Layout;
  /** Its first byte, counted from the start of the WQE. */
  readonly offset: number;
}

/** Why a WQE could not be read to its end. */
export interface WqeProblem {
  /** The byte at which reading stopped. */
  readonly offset: number;
  /** What is wrong, in words. */
  readonly message: string;
  /** The bytes end early. Otherwise the WQE contradicts itself, or is of an unknown kind. */
  readonly truncated: boolean;
}

/** A WQE, taken apart as far as it could be. */
export interface SplitWqe {
  /** In the order in which they lie. */
  readonly segments: readonly WqeSegment[];
  /** Payload and packet headers that are in the WQE itself, as far as the bytes go. */
  readonly inlineData?: readonly { readonly offset: number; readonly length: number }[];
  /** In bytes: what the WQE says that it fills or, where it does not say, what was read. */
  readonly size: number;
  /** Why the rest could not be read. */
  readonly problem?: WqeProblem;
}
