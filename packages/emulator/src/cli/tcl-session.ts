import { spawn } from 'node:child_process';
import { type Fabric, type FabricNode, isAggregationNode, type NodeSpec } from '@ibkit/fabric';
import { Adapter } from '@ibkit/hca';
import { SubnetManager } from '@ibkit/sm';
import { Bench, EErrtype, IGCError, IGCVal, type Responder } from '@ibkit/trainer';
import { runTcl } from '@ibkit/trainer/node';
import { CaptureFile, isSameFile } from '../files/capture-file.js';
import { loadTopology } from '../files/load-topology.js';
import { InputError } from '../input-error.js';
import { DEFAULT_TOPOLOGY } from '../traffic/choices.js';
import { warn } from './output.js';

export interface TclFlags {
  peer: 'adapter' | 'switch' | 'exerciser';
  topology?: string;
  plug?: string[];
  sm: 'none' | 'builtin';
  capture?: string;
}

const RESPONDER_BYTES = 65_536;

const isHost = ({ kind, description }: NodeSpec): boolean =>
  kind === 'adapter' && !isAggregationNode(description);

/** Resolves to the script's exit status. */
export async function runScript(script: string, args: string[], flags: TclFlags): Promise<number> {
  for (const input of [script, flags.topology]) {
    if (input && flags.capture && isSameFile(input, flags.capture)) {
      throw new InputError(`${flags.capture}: the capture would replace an input`);
    }
  }
  const capture = flags.capture ? new CaptureFile(flags.capture) : undefined;
  try {
    const bench = benchOf(flags);
    const { fabric } = bench;
    const finishCapture = capture && record(fabric, capture);
    const hosts = fabric.nodes.filter(({ spec, device }) => isHost(spec) && !device);
    const adapters = new Map(hosts.map((node) => [node, new Adapter(node)]));
    if (flags.sm === 'builtin')
      startManager([...hosts, ...fabric.nodes.filter((node) => node.port(0))]);

    const ibkit_responder = (...words: string[]): Responder => {
      if (words.length !== 4)
        throw new IGCError(
          EErrtype.E_TYPE,
          'wrong # args: should be "ibkit_responder host lid qpn psn"',
        );
      const adapter = adapters.get(fabric.findNode(words[0]!)!);
      if (!adapter) throw new IGCError(EErrtype.E_RANGE, `no adapter is called "${words[0]}"`);
      const [lid, qpn, psn] = words.slice(1).map((word) => new IGCVal(word).ToInt());
      return responderOn(adapter, lid!, qpn!, psn!);
    };
    const status = await runTcl(script, { bench, args, commands: { ibkit_responder } });
    finishCapture?.();
    return status;
  } catch (error) {
    capture?.discard();
    throw error instanceof IGCError ? new InputError(error.message, { cause: error }) : error;
  }
}

/** Returns what finishes the capture. A failure to write waits until then, out of the script's reach. */
function record(fabric: Fabric, capture: CaptureFile): () => void {
  if (capture.partialPath) removeAtExit(capture.partialPath);
  let failure: unknown;
  fabric.tap((packet, timeNs) => {
    try {
      capture.write(packet, timeNs);
    } catch (error) {
      failure = error;
    }
  });
  return () => {
    if (failure) throw failure;
    capture.finish();
  };
}

/** A script blocks this process, which so can handle no signal. A shell waits for its input to close. */
function removeAtExit(path: string): void {
  spawn('/bin/sh', ['-c', 'read _; command -p rm -f -- "$1"', 'sh', path], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  }).unref();
}

function benchOf({ peer, topology: source, plug }: TclFlags): Bench {
  if (!source && !plug) return Bench.facing(peer);
  const topology = loadTopology(source ?? DEFAULT_TOPOLOGY);
  for (const warning of topology.warnings) warn(warning);
  const places =
    plug ??
    topology.nodes
      .filter(isHost)
      .slice(0, 1)
      .map(({ id }) => id);
  if (places.length === 0)
    throw new InputError(`${source}: it has no host; name a port with --plug`);
  return Bench.within(topology, places);
}

/** It sweeps once the script lets time pass, so the script can get ready to answer. */
function startManager(candidates: readonly FabricNode[]): void {
  const cabled = candidates.flatMap(({ ports }) => ports).find(({ peer }) => peer);
  if (!cabled) throw new InputError('--sm builtin needs a host or a switch to run on');
  new SubnetManager(cabled.endPort).sweep();
}

function responderOn(adapter: Adapter, lid: number, qpn: number, psn: number): Responder {
  const domain = adapter.createProtectionDomain();
  const qp = domain.createQueuePair();
  qp.connect({ lid, qpn, psn });
  const access = ['localWrite', 'remoteWrite', 'remoteRead', 'remoteAtomic'] as const;
  const { address, key } = domain.registerMemory(new Uint8Array(RESPONDER_BYTES), access);
  return { qpn: qp.qpn, address, rKey: key };
}
