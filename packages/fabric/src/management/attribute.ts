import type { ManagedPort } from './managed.js';

/** An SMP as an agent sees it. */
export interface AttributeRequest {
  /** The port by which it came in. */
  readonly port: ManagedPort;
  readonly modifier: number;
  /** It may see the M_Key. */
  readonly trusted: boolean;
  /** The attribute is in `packet` at `at`. The response goes in its place. */
  readonly packet: Uint8Array;
  readonly at: number;
}

/** How an agent serves one attribute. Both methods return false for an invalid value. */
export interface Attribute {
  readonly switchOnly?: boolean;
  /** A valid Set keeps every byte, and so is its own response. */
  readonly keepsAll?: boolean;
  get(request: AttributeRequest): boolean;
  set?(request: AttributeRequest): boolean;
}
