import type { Layout } from '@ibkit/codec';
import type { GmpAddress } from '@ibkit/fabric';
import type { Directory } from '../subnet/directory.js';
import type { KnownPort } from '../subnet/known.js';
import { sharedPKeys } from '../sweep/partitions.js';
import type { Query } from './components.js';

/** A request to the administrator, past the checks that all have in common. */
export interface SaRequest {
  readonly subnet: Directory;
  readonly query: Query;
  readonly modifier: number;
  /** It is a Get, not a GetTable. */
  readonly wantsOne: boolean;
  readonly requester: KnownPort;
  readonly from: GmpAddress;
  /** It carries the SM_Key. */
  readonly isTrusted: boolean;
}

/** Serves one attribute. A number is the status with which to refuse. */
export interface RecordSource {
  readonly layout: Layout;
  find?(request: SaRequest): Iterable<Uint8Array> | number;
  set?(request: SaRequest): Uint8Array | number;
  delete?(request: SaRequest): Uint8Array | number;
}

/** The most records in one response. */
export const MAX_RECORDS = 1_000_000;

/** A port learns only of those that it can talk to. */
export function canSee({ requester }: Pick<SaRequest, 'requester'>, port: KnownPort): boolean {
  return port === requester || sharedPKeys(requester, port).length > 0;
}

/** The visible end ports: all of them or, if the query gives the field `name`, the one with `lid`. */
export function portsAsked(request: SaRequest, name: string, lid: number): KnownPort[] {
  const { subnet, query } = request;
  const ports = query.has(name) ? [subnet.withLid(lid)] : subnet.endPorts;
  return ports.filter((port): port is KnownPort => port !== undefined && canSee(request, port));
}
