import { type FabricNode, isAggregationNode, type NodeSpec } from '@ibkit/fabric';
import { Adapter } from '@ibkit/hca';
import { SubnetManager } from '@ibkit/sm';
import { Bench, IGCError } from '@ibkit/trainer';
import { runTcl } from '@ibkit/trainer/node';
import { CaptureFile, isSameFile } from '../files/capture-file.js';
import { loadTopology } from '../files/load-topology.js';
import { InputError } from '../input-error.js';
import { DEFAULT_TOPOLOGY } from '../traffic/choices.js';
import { warn } from './output.js';
import { recordTo } from './tcl-capture.js';
import { responderCommand } from './tcl-responder.js';

export interface TclFlags {
  peer: 'adapter' | 'switch' | 'exerciser';
  topology?: string;
  plug?: string[];
  sm: 'none' | 'builtin';
  capture?: string;
}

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
    const finishCapture = capture && recordTo(fabric, capture);
    const hosts = fabric.nodes.filter(({ spec, device }) => isHost(spec) && !device);
    const adapters = new Map(hosts.map((node) => [node, new Adapter(node)]));
    if (flags.sm === 'builtin')
      startManager([...hosts, ...fabric.nodes.filter((node) => node.port(0))]);

    const commands = { ibkit_responder: responderCommand(fabric, adapters) };
    const status = await runTcl(script, { bench, args, commands });
    finishCapture?.();
    return status;
  } catch (error) {
    capture?.discard();
    throw error instanceof IGCError ? new InputError(error.message, { cause: error }) : error;
  }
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
