import { NODE_TYPES } from '../attributes/subnet.js';
import { Deletable, instance } from '../deletable.js';
import { fail, IGCError, quote } from '../error.js';
import { IGCGenerator } from '../generator/generator.js';
import { Peer } from '../management/peer.js';
import { LINK_TESTS, sanityCheck } from './link-tests.js';
import { TRANSPORT_TESTS } from './transport-tests.js';
import { type ComplianceTest, type ConnectResponder, Noncompliance } from './trial.js';

const TESTS = [...LINK_TESTS, ...TRANSPORT_TESTS];

/** The outcome of one compliance test. In Tcl it is a dict. */
export interface ComplianceResult {
  /** As `Run` takes it. */
  readonly name: string;
  /** What a device that passes does. */
  readonly title: string;
  /** A test is skipped if it is for another kind of device, or has no way to connect. */
  readonly verdict: 'pass' | 'fail' | 'skip';
  /** Why it failed or was skipped; otherwise empty. */
  readonly reason: string;
}

/** Judges the device at the other end of a generator's cable, from the wire. */
export class IGCCompliance extends Deletable {
  readonly #generator: IGCGenerator;
  readonly #connect: ConnectResponder | undefined;

  /** Without `connect`, the transport tests are skipped. */
  constructor(generator: IGCGenerator, connect?: ConnectResponder) {
    super();
    this.#generator = instance('generator', generator, IGCGenerator);
    this.#connect = connect;
  }

  /** The names of the tests. */
  GetTests(): string[] {
    return TESTS.map(({ name }) => name);
  }

  /** Resets the generator and the link, and runs a test, unless it is for another kind of device. */
  Run(name: string): ComplianceResult {
    const test =
      TESTS.find((each) => each.name === name) ??
      fail('E_RANGE', `no test is called ${quote(name)}`);
    const { title } = test;
    this.#generator.HardwareUpdate();
    try {
      const reason = this.#attempt(test);
      return { name, title, verdict: reason ? 'skip' : 'pass', reason };
    } catch (error) {
      if (!(error instanceof Noncompliance || error instanceof IGCError)) throw error;
      return { name, title, verdict: 'fail', reason: error.message };
    }
  }

  /** Runs them all. */
  RunAll(): ComplianceResult[] {
    return this.GetTests().map((name) => this.Run(name));
  }

  /** Returns why the test does not apply, or nothing once it has passed. */
  #attempt({ on, standsAlone, run }: ComplianceTest): string {
    const generator = this.#generator;
    const trial = { generator, peer: new Peer(generator), connect: this.#connect! };
    if (!standsAlone) {
      sanityCheck(trial);
      const isAdapter = trial.peer.nodeInfo().Get('Type') === NODE_TYPES.adapter;
      if (on === 'switch' && isAdapter) return 'it is for switches and routers';
      if ((on === 'adapter' || on === 'responder') && !isAdapter)
        return 'it is for channel adapters';
      if (on === 'responder' && !this.#connect) return 'it needs a way to connect a queue pair';
      generator.AutoNegotiate();
    }
    run(trial);
    return '';
  }
}
