import type { Clock } from '@ibkit/fabric';
import { SaStatus, ServiceRecord } from '@ibkit/mad';
import { formatGid } from '@ibkit/packet';
import { pKeyIn } from '../sweep/partitions.js';
import type { RecordSource, SaRequest } from './records.js';

const INDEFINITE = 0xffffffff;
const MAX_SERVICES = 65536;

/** The services that ports have registered. A lease ends when next looked at, with no timer. */
export class Services implements RecordSource {
  readonly layout: typeof ServiceRecord = ServiceRecord;
  readonly #services = new Map<string, { readonly record: Uint8Array; readonly untilNs: number }>();

  /** No lease ends before this. */
  #firstEndNs = Infinity;

  constructor(private readonly clock: Clock) {}

  *find(request: SaRequest): Generator<Uint8Array> {
    const matches = request.query.matcher('serviceLease');
    for (const name of this.#services.keys()) {
      const record = this.#current(name);
      if (record && isInPartition(request, record) && matches(record)) yield shown(request, record);
    }
  }

  set(request: SaRequest): Uint8Array | number {
    const { query } = request;
    if (!query.has('serviceId', 'serviceGid')) return SaStatus.insufficientComponents;
    const record = query.record.slice();
    if (!isInPartition(request, record)) return SaStatus.requestInvalid;
    const old = this.#current(nameOf(record));
    if (!old && !this.#hasRoom()) return SaStatus.noResources;
    if (!query.has('serviceLease')) ServiceRecord.set.serviceLease(record, 0, INDEFINITE);
    const lease = ServiceRecord.get.serviceLease(record);
    const untilNs = lease === INDEFINITE ? Infinity : this.clock.now + lease * 1e9;
    this.#services.set(nameOf(record), { record, untilNs });
    this.#firstEndNs = Math.min(this.#firstEndNs, untilNs);
    return shown(request, record);
  }

  delete(request: SaRequest): Uint8Array | number {
    // As in OpenSM, the record names the service whatever the component mask says.
    const asked = request.query.record;
    const old = this.#current(nameOf(asked));
    if (!old || !isInPartition(request, old)) return SaStatus.noRecords;
    this.#services.delete(nameOf(asked));
    return shown(request, old);
  }

  #hasRoom(): boolean {
    const { now } = this.clock;
    if (this.#services.size >= MAX_SERVICES && this.#firstEndNs <= now) {
      this.#firstEndNs = Infinity;
      for (const [name, { untilNs }] of this.#services) {
        if (untilNs <= now) this.#services.delete(name);
        else this.#firstEndNs = Math.min(this.#firstEndNs, untilNs);
      }
    }
    return this.#services.size < MAX_SERVICES;
  }

  /** With what is left of its lease. */
  #current(name: string): Uint8Array | undefined {
    const service = this.#services.get(name);
    if (!service || service.untilNs <= this.clock.now) {
      this.#services.delete(name);
      return undefined;
    }
    const seconds = Math.ceil((service.untilNs - this.clock.now) / 1e9);
    ServiceRecord.set.serviceLease(service.record, 0, Math.min(seconds, INDEFINITE));
    return service.record;
  }
}

function nameOf(record: Uint8Array): string {
  const { serviceId, serviceGid, servicePKey } = ServiceRecord.decode(record);
  return `${serviceId} ${formatGid(serviceGid)} ${servicePKey}`;
}

/** A service with no P_Key is for everyone. */
function isInPartition({ requester }: SaRequest, record: Uint8Array): boolean {
  const pKey = ServiceRecord.get.servicePKey(record);
  return pKey === 0 || pKeyIn(requester, pKey) !== undefined;
}

function shown({ isTrusted }: SaRequest, record: Uint8Array): Uint8Array {
  const copy = record.slice();
  if (!isTrusted) ServiceRecord.set.serviceKey(copy, 0, new Uint8Array(0));
  return copy;
}
