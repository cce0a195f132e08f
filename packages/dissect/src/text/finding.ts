import type { Layer } from '@ibkit/packet';
import type { JsonObject } from '../json/json.js';

/** One dump, status line or trap in a log. */
export interface Finding {
  /** Where it starts, counted from 1. */
  readonly line: number;
  /** A layout such as `mlx5.errorCqe` or `mlx5.sendWqe`, or `workCompletion` or `opensm.trap`. */
  readonly layout: string;
  /** The rank, host and device, as far as the log names them. */
  readonly source?: string | undefined;
  /** One line about it. */
  readonly title: string;
  /** Only what the log holds: a field whose bytes were lost is absent. */
  readonly fields: JsonObject;
  /** The usual cause, and what to do next. */
  readonly explanation: string;
  /** It reports a failure, as a WQE or a routine trap does not. */
  readonly isError: boolean;
  /** It only says that work was handed back after an earlier error. */
  readonly isFlush: boolean;
  /** It is a kernel driver's line about a flush, after a dump that gave the cause. */
  readonly isEcho: boolean;
  /** What is missing or in doubt. */
  readonly problem?: string | undefined;
  /** The bytes, where the log has them. */
  readonly dump?: { readonly bytes: Uint8Array; readonly layers: readonly Layer[] } | undefined;
}

/** A finding that is yet to be given its place in the log. */
export type Content = Omit<Finding, 'line' | 'source' | 'isEcho'>;
