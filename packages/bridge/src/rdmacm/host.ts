import type { Input, Value } from '@ibkit/codec';
import type { GmpSender, Port } from '@ibkit/fabric';
import type { Adapter } from '@ibkit/hca';
import {
  IpCmHeader,
  MAD_SIZE,
  MadHeader,
  Method,
  MgmtClass,
  PathRecord,
  SA_DATA_OFFSET,
  SaAttribute,
  SaHeader,
} from '@ibkit/mad';
import { type Address, hostIndexOf, ipFrom, isAnyAddress } from './addresses.js';
import { CmAgent } from './agent.js';
import type { Request } from './cm-mads.js';
import { type Binding, PortTable } from './port-table.js';

export type Path = Value<typeof PathRecord>;

/** A connection request that has found its listener. */
export interface Incoming {
  readonly request: Request;
  readonly transactionId: bigint;
  readonly from: GmpSender;
  readonly local: Address;
  readonly remote: Address;
}

/** What may listen on a host's port. */
export interface Listener extends Binding {
  hear(arrival: Incoming): void;
}

const SA_CLASS_VERSION = 2;
/** The service ID's two halves, both GIDs, reversible, the number of paths, the P_Key and the QoS class. */
const PATH_COMPONENTS = 0b111_1000_0000_1111;
const PATH_QUERY_TRIES = 4;

/** The hosts that have an address. Each starts its agent when a program runs on it or looks for it. */
export class Hosts {
  readonly #started = new Map<number, Host>();

  constructor(readonly adapters: readonly Adapter[]) {}

  at(index: number): Host | undefined {
    const adapter = this.adapters[index];
    if (adapter && !this.#started.has(index))
      this.#started.set(index, new Host(this, index, adapter));
    return this.#started.get(index);
  }
}

/** What the identifiers on one host share. They use its adapter's lowest cabled port. */
export class Host {
  readonly port: Port;
  readonly agent: CmAgent;
  readonly ports: PortTable<Listener>;

  constructor(
    private readonly hosts: Hosts,
    readonly index: number,
    readonly adapter: Adapter,
  ) {
    const { port } = adapter;
    this.port = port;
    this.ports = new PortTable(index);
    this.agent = new CmAgent(port, (...request) => this.#findListener(...request));
  }

  /** The host that an address means here. */
  find(address: Address): Host | undefined {
    return isAnyAddress(address) ? this : this.hosts.at(hostIndexOf(address));
  }

  /** Asks the subnet administrator. */
  queryPath(
    query: Input<typeof PathRecord>,
    timeoutMs: number,
    then: (outcome: Path | 'refused' | 'timedOut') => void,
  ): void {
    const mad = new Uint8Array(MAD_SIZE);
    MadHeader.encode(
      {
        ...{
          baseVersion: 1,
          mgmtClass: MgmtClass.subnetAdministration,
          classVersion: SA_CLASS_VERSION,
        },
        ...{ method: Method.get, attributeId: SaAttribute.pathRecord },
        transactionId: this.agent.mads.nextTransactionId(),
      },
      mad,
    );
    SaHeader.encode({ componentMask: PATH_COMPONENTS }, mad, SA_DATA_OFFSET - SaHeader.size);
    PathRecord.encode({ ...query, reversible: true, numbPath: 1 }, mad, SA_DATA_OFFSET);
    const to = { lid: this.port.smLid, sl: this.port.smSl };
    this.agent.mads.send(mad, to, {
      timeoutNs: (Math.max(timeoutMs, 1) * 1e6) / PATH_QUERY_TRIES,
      retries: PATH_QUERY_TRIES - 1,
      onDone: (outcome) => {
        if (outcome.kind !== 'answered') then('timedOut');
        else if (MadHeader.get.status(outcome.response) !== 0) then('refused');
        else then(PathRecord.decode(outcome.response, SA_DATA_OFFSET));
      },
    });
  }

  #findListener(request: Request, transactionId: bigint, from: GmpSender): boolean {
    const { ipVersion: version, ...header } = IpCmHeader.decode(request.privateData);
    if (header.majorVersion !== 0 || (version !== 4 && version !== 6)) return false;
    const port = Number(request.serviceId & 0xffffn);
    const local: Address = { version, ip: ipFrom(header.destinationAddress, version), port };
    const remote: Address = {
      version,
      ip: ipFrom(header.sourceAddress, version),
      port: header.sourcePort,
    };
    const listener = this.ports.listener(Number(request.serviceId >> 16n), local);
    listener?.hear({ request, transactionId, from, local, remote });
    return listener !== undefined;
  }
}
