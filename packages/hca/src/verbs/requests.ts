import type { Access, Segment } from '../memory/region.js';
import type { Offloads } from '../work.js';
import type { AddressHandle } from './address-handle.js';
import type { MemoryWindow } from './memory-window.js';

/** The caller's name for a request, which comes back in its completion as it was given. */
export type RequestId = number | bigint;

/** Room for one incoming message. A datagram's needs 40 bytes more, at its start, for a GRH. */
export interface ReceiveRequest {
  /** 0 unless given. */
  readonly id?: RequestId | undefined;
  /** This host's memory; none unless given. */
  readonly local?: Segment | readonly Segment[] | undefined;
}

/** What every send request can have. */
export interface SendFlags {
  /** 0 unless given. */
  readonly id?: RequestId | undefined;
  /** If false it completes only on error, and is retired by a later request's completion. */
  readonly signaled?: boolean | undefined;
  /** It waits until all earlier READs and atomics have their data. */
  readonly fence?: boolean | undefined;
}

/** A SEND, an RDMA WRITE or an RDMA READ. */
export interface TransferRequest extends SendFlags {
  /** What it does. */
  readonly operation: 'send' | 'write' | 'read';
  /** This host's memory; none unless given. */
  readonly local?: Segment | readonly Segment[] | undefined;
  /** Bytes that are copied into the WQE, in place of `local`. In a raw packet they go before it. */
  readonly inline?: Uint8Array | undefined;
  /** Where in the peer's memory a WRITE or READ starts. Its length is not sent: `local` decides that. */
  readonly remote?: Pick<Segment, 'address' | 'key'> | undefined;
  /** 32 bits for the peer's completion. With this, a WRITE takes a receive too. */
  readonly immediate?: number | undefined;
  /** The key of the peer's type 2 window, which a SEND closes. */
  readonly invalidate?: number | undefined;
  /** Wakes a peer that waits only for solicited completions. For a SEND, or a WRITE with immediate data. */
  readonly solicited?: boolean | undefined;
  /** Where a datagram goes. A `qKey` with its high bit set stands for the queue pair's own. */
  readonly to?:
    | { readonly handle: AddressHandle; readonly qpn: number; readonly qKey: number }
    | undefined;
  /** Of a raw packet. */
  readonly offloads?: Offloads | undefined;
}

/** Changes 8 aligned bytes of the peer's memory, and puts what they held in `local`. Both are little-endian. */
export type AtomicRequest = SendFlags & {
  readonly local: Segment | readonly Segment[];
  readonly remote: Pick<Segment, 'address' | 'key'>;
} & (
    | { readonly operation: 'fetchAdd'; readonly add: bigint }
    | { readonly operation: 'compareSwap'; readonly compare: bigint; readonly swap: bigint }
  );

/** Opens a window on a part of a region. */
export interface BindRequest extends SendFlags {
  /** What it does. */
  readonly operation: 'bindWindow';
  /** It must be of the queue pair's domain. */
  readonly window: MemoryWindow;
  /** An empty one closes a type 1 window. */
  readonly target: Segment;
  /** What peers may do through the window. */
  readonly access: readonly Access[];
  /** Its low byte becomes that of the window's key, which goes up by one unless this is given. */
  readonly key?: number | undefined;
  /** Peers count addresses from the start of the window. For type 2 only. */
  readonly zeroBased?: boolean | undefined;
}

/** Closes a type 2 window that this queue pair bound. */
export interface InvalidateRequest extends SendFlags {
  /** What it does. */
  readonly operation: 'localInvalidate';
  /** The window's key. */
  readonly key: number;
}

/** Work for a send queue: libibverbs' `ibv_send_wr`. */
export type SendRequest = TransferRequest | AtomicRequest | BindRequest | InvalidateRequest;
