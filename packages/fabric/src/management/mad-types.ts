/** How a `MadEndpoint` treats messages. `Peer` is whatever addresses the other end. */
export interface MadHandling<Peer> {
  /** Gets each whole message that is not a response. Without it they are ignored. */
  onRequest?(message: Uint8Array, from: Peer): void;
  /** A longer incoming message is refused with a STOP. 128 MiB unless given. */
  readonly maxMessageBytes?: number | undefined;
  /**
   * With `false`, RMPP is left to the user: each segment is a message of its own, and `onRequest`
   * also gets the segments of a response after the first.
   */
  readonly rmpp?: boolean | undefined;
  /** As on Linux, a response of one MAD that has a timeout is sent again, and then times out. */
  readonly responsesTimeOut?: boolean | undefined;
  /**
   * Saves copying: a message must stay as it is until its send ends, and a MAD that comes in is
   * valid only for the call that hands it over.
   */
  readonly zeroCopy?: boolean | undefined;
}

/** How a `MadEndpoint` meets the wire and its user. */
export interface MadEndpointOptions<Peer> extends MadHandling<Peer> {
  /** Puts 256 bytes on the wire. It must not hand the endpoint a reply before it returns. */
  transmit(mad: Uint8Array, to: Peer): void;
  /** Written into the high half of each request's transaction ID, in the caller's own bytes. */
  readonly owner?: number | undefined;
}

/** How to send one message. */
export interface MadSendOptions<Peer> {
  /**
   * How long each try waits for the response; without it, none is expected. It is also the wait for
   * an RMPP acknowledgement, which is at most 2 s.
   */
  readonly timeoutNs?: number | undefined;
  /** Tries after the first, counted afresh whenever an RMPP transfer advances. 0 unless given. */
  readonly retries?: number | undefined;
  /** Hears how the send ended. */
  onDone?(outcome: MadOutcome<Peer>): void;
}

/** How a send ended. `sent` is for a message that expects no response. */
export type MadOutcome<Peer> =
  | { readonly kind: 'answered'; readonly response: Uint8Array; readonly from: Peer }
  | { readonly kind: 'sent' | 'timedOut' }
  | { readonly kind: 'aborted'; readonly rmppStatus: number };

/** Sends one message after another with the same timer and listener, for a sender of very many. */
export interface MadSlot<Peer> {
  /** Like the endpoint's `send`. Throws if the slot's last send has not ended. */
  send(message: Uint8Array, to: Peer, timeoutNs?: number, retries?: number): boolean;
  /** Forgets the send that is under way, if any, telling nobody. */
  cancel(): void;
}
