import { type GmpAddress, isSmpClass, MadAgent, type MadOutcome, type Port } from '@ibkit/fabric';
import {
  CommonAttribute,
  DirectedSmp,
  GenericNotice,
  MadHeader,
  Method,
  MgmtClass,
  parseMad,
  SA_DATA_OFFSET,
} from '@ibkit/mad';
import { PERMISSIVE_LID } from '@ibkit/packet';
import { covers } from '../sa/notices.js';
import { ManagementError } from './error.js';
import type { ManagementClientOptions } from './types.js';

const REMEMBERED_REPORTS = 65536;

export interface Subscriber {
  readonly informInfo: Uint8Array;
  hear(notice: Uint8Array): void;
}

const stations = new WeakMap<Port, Station>();

/** What the clients on one port share: an agent, and the reports that come for any of them. */
export class Station {
  readonly subscribers: Set<Subscriber> = new Set();
  readonly #agent: MadAgent;
  readonly #reports = new Set<string>();

  static of(port: Port): Station {
    if (!stations.has(port)) stations.set(port, new Station(port));
    return stations.get(port)!;
  }

  private constructor(readonly port: Port) {
    this.#agent = new MadAgent(port);
    port.node.gmps.serve(
      MgmtClass.subnetAdministration,
      (mad, from) => from.port === port && this.#takeReport(mad, from),
    );
  }

  /** Sends a request, and runs the clock until its response. Throws unless that has status 0. */
  transact(request: Uint8Array, to: GmpAddress, options: ManagementClientOptions): Uint8Array {
    let answer = undefined as Uint8Array | ManagementError | undefined;
    this.send(request, to, options, (result) => {
      answer = result;
    });
    this.port.node.fabric.clock.run({ until: () => answer !== undefined });
    if (answer instanceof ManagementError) throw answer;
    return answer!;
  }

  /** Sends a request. As the clock runs, `onDone` gets a response of status 0, or else the error. */
  send(
    request: Uint8Array,
    to: GmpAddress,
    { timeoutNs = 100e6, retries = 3 }: ManagementClientOptions,
    onDone: (answer: Uint8Array | ManagementError) => void,
  ): void {
    const isSmp = isSmpClass(MadHeader.get.mgmtClass(request));
    const answerOf = (outcome: MadOutcome<GmpAddress>): Uint8Array | ManagementError => {
      if (outcome.kind === 'answered') {
        const { response } = outcome;
        const status = (isSmp ? DirectedSmp : MadHeader).get.status(response);
        if (status === 0) return response;
        const reason = `${parseMad(response).status} (status 0x${status.toString(16)})`;
        return new ManagementError(`${describe(request, to)} was refused: ${reason}`, status);
      }
      const tries = `${retries + 1} ${retries ? 'tries' : 'try'} of ${timeoutNs / 1e6} ms`;
      const end =
        outcome.kind === 'aborted'
          ? `was aborted with RMPP status ${outcome.rmppStatus}`
          : `got no response in ${tries}`;
      return new ManagementError(`${describe(request, to)} ${end}`);
    };
    MadHeader.set.transactionId(request, 0, this.#agent.nextTransactionId());
    this.#agent.send(request, to, {
      timeoutNs,
      retries,
      onDone: (outcome) => onDone(answerOf(outcome)),
    });
  }

  #takeReport(mad: Uint8Array, from: GmpAddress): boolean {
    const { method, attributeId, transactionId } = MadHeader.decode(mad);
    if (method !== Method.report || attributeId !== CommonAttribute.notice) return false;
    const notice = mad.slice(SA_DATA_OFFSET, SA_DATA_OFFSET + GenericNotice.size);
    const hearers = [...this.subscribers].filter(({ informInfo }) => covers(informInfo, notice));
    if (hearers.length === 0) return false;
    const response = mad.slice();
    MadHeader.set.method(response, 0, Method.reportResponse);
    this.#agent.send(response, from);

    // A report comes again if the response to it is lost.
    const key = `${from.lid} ${transactionId} ${notice}`;
    if (this.#reports.has(key)) return true;
    this.#reports.add(key);
    if (this.#reports.size > REMEMBERED_REPORTS)
      this.#reports.delete(this.#reports.values().next().value!);
    for (const { hear } of hearers) hear(notice);
    return true;
  }
}

function describe(request: Uint8Array, { lid }: GmpAddress): string {
  const { className, methodName, attributeName } = parseMad(request);
  const what = `${className}${methodName}(${attributeName})`;
  if (lid !== PERMISSIVE_LID) return `${what} to LID ${lid}`;
  const { initialPath, hopCount } = DirectedSmp.decode(request);
  return `${what} to directed route ${initialPath.subarray(0, hopCount + 1).join()}`;
}
