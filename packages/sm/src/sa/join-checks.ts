import { McMemberRecord, SaStatus } from '@ibkit/mad';
import type { KnownPort } from '../subnet.js';
import { PARTITION_BITS, pKeyIn } from '../sweep/partitions.js';
import { canSee, type SaRequest } from './records.js';
import { capacityOf, hasValidCodes, isAtMost, QUALITY_FIELDS, satisfies } from './selectors.js';

interface Group {
  readonly record: Uint8Array;
}

/** The port that a join or a leave is for. */
export function memberOf(request: SaRequest): KnownPort | number {
  const { query, subnet } = request;
  if (!query.has('mgid', 'portGid', 'joinState')) return SaStatus.insufficientComponents;
  const asked = McMemberRecord.decode(query.record);
  const port = subnet.withGid(asked.portGid);
  if (!port) return SaStatus.invalidGid;
  const isSound = asked.joinState !== 0 && hasValidCodes(query, asked) && canSee(request, port);
  return isSound ? port : SaStatus.requestInvalid;
}

/** In the fields where a match is not plain equality. */
export function suits({ query }: SaRequest, { record }: Group): boolean {
  const [asked, group] = [McMemberRecord.decode(query.record), McMemberRecord.decode(record)];
  const isOtherPartition = query.has('pKey') && (asked.pKey ^ group.pKey) & PARTITION_BITS;
  return !isOtherPartition && satisfies(query, asked, group);
}

export function agreesWith(request: SaRequest, group: Group): boolean {
  const ofMember = ['portGid', 'joinState', 'proxyJoin'];
  const matches = request.query.matcher('pKey', ...ofMember, ...QUALITY_FIELDS);
  return matches(group.record) && suits(request, group);
}

export function canJoin(port: KnownPort, { record }: Group): boolean {
  const { pKey, mtu, rate } = McMemberRecord.decode(record);
  const most = capacityOf([port]);
  const keepsUp = port.number === 0 || isAtMost('rate', rate, most.rate);
  return pKeyIn(port, pKey) !== undefined && mtu <= most.mtu && keepsUp;
}
