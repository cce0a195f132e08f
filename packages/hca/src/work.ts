// Work and completions in no adapter family's format, and the rings that a family provides.
import type { Segment } from './memory/keys.js';

/** The longest message, in bytes. */
export const MAX_MESSAGE_SIZE: number = 2 ** 31;

export type SendOperation = 'send' | 'write' | 'read';

export interface ReceiveWork {
  /** The WQE's place in its ring, which its completion repeats. */
  readonly index: number;
  readonly segments: readonly Segment[];
}

export interface SendWork extends ReceiveWork {
  /** `undefined` if the WQE is malformed. */
  readonly operation: SendOperation | undefined;
  readonly signaled: boolean;
  readonly remoteAddress: bigint;
  readonly remoteKey: number;
}

export interface Completion {
  readonly qpn: number;
  readonly index: number;
  readonly operation: SendOperation | 'receive' | undefined;
  /** 0 for success. */
  readonly syndrome: number;
  readonly byteCount: number;
  /** Of a receive: who sent it. */
  readonly source?: { readonly lid: number; readonly qpn: number; readonly sl: number } | undefined;
}

/** The adapter's end of a queue pair's rings. `ok` is false if their memory could not be read. */
export interface WorkRings {
  /** Reads every send WQE posted since the last call, which must have ended. */
  fetchSends(done: (ok: boolean, works: readonly SendWork[]) => void): void;
  /** Reads the next receive WQE, if one is posted. The last call must have ended. */
  fetchReceive(done: (ok: boolean, work?: ReceiveWork) => void): void;
}

/** The adapter's end of a completion ring. */
export interface CompletionRing {
  /** `ok` is false if the ring is full or out of reach. The last call must have ended. */
  write(completion: Completion, done: (ok: boolean) => void): void;
}
