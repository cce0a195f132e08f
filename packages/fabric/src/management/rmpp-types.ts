/** How a `MadEndpoint` meets its port and its user. `Peer` is whatever addresses the other end. */
export interface MadEndpointOptions<Peer> {
  /** Puts 256 bytes on the wire. It must not hand the endpoint a reply before it returns. */
  transmit(mad: Uint8Array, to: Peer): void;
  /** Gets each whole message that is not a response. Without it they are ignored. */
  onRequest?(message: Uint8Array, from: Peer): void;
  /** A longer incoming message is refused with a STOP. 128 MiB unless given. */
  readonly maxMessageBytes?: number | undefined;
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
