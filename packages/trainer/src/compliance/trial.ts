import type { IGCGenerator } from '../generator/generator.js';
import type { Peer } from '../management/peer.js';

/** A queue pair of the device under test, and memory that the exerciser may write and read there. */
export interface Responder {
  /** The queue pair's number. */
  readonly qpn: number;
  /** Of at least 64 bytes. */
  readonly address: bigint;
  /** The memory's remote key. */
  readonly rKey: number;
}

/** Makes a new RC queue pair on the device, connected to the exerciser's, that expects `psn` first. */
export type ConnectResponder = (lid: number, qpn: number, psn: number) => Responder;

export const EXERCISER_LID = 1;
export const DUT_LID = 2;
export const MILLISECOND = 1e6;
export const PATIENCE_NS: number = 1000 * MILLISECOND;

/** What a test works with. */
export interface Trial {
  readonly generator: IGCGenerator;
  readonly peer: Peer;
  readonly connect: ConnectResponder;
}

export interface ComplianceTest {
  readonly name: string;
  readonly title: string;
  /** `responder` is an adapter with a way to connect to it. `switch` takes in routers. */
  readonly on: 'any' | 'adapter' | 'switch' | 'responder';
  /** It runs from link down, with no sanity check, where the others start with the link active. */
  readonly standsAlone?: boolean;
  run(trial: Trial): void;
}

export class Noncompliance extends Error {}

export function demand(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Noncompliance(otherwise);
}
