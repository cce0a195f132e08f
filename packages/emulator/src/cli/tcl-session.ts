import { statSync } from 'node:fs';
import { type FabricNode, isAggregationNode, type NodeSpec } from '@ibkit/fabric';
import { Adapter } from '@ibkit/hca';
import { SubnetManager } from '@ibkit/sm';
import { Bench, IGCError } from '@ibkit/trainer';
import { runTcl } from '@ibkit/trainer/node';
import { naming } from '../input/file-errors.js';
import { InputError } from '../input/input-error.js';
import { loadSparing } from '../input/load-topology.js';
import { MAX_SCRIPT_SIZE, tooLarge } from '../input/read-text.js';
import { isSameFile } from '../input/same-file.js';
import { CaptureFile } from '../output/capture-file.js';
import { DEFAULT_TOPOLOGY } from '../traffic/choices.js';
import { endInterrupted, warnOfOldCapture } from './follow.js';
import { warn } from './output.js';
import { ScriptCapture } from './tcl-capture.js';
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
  if (flags.capture && isSameFile(script, flags.capture))
    throw new InputError(`${flags.capture}: the capture would replace the script`);
  if (naming(script, () => statSync(script)).size > MAX_SCRIPT_SIZE)
    throw tooLarge(script, 'a script', MAX_SCRIPT_SIZE);
  let capture: CaptureFile | undefined;
  try {
    const bench = benchOf(flags);
    bench.onWarning = warn;
    const { fabric } = bench;
    capture = flags.capture ? new CaptureFile(flags.capture) : undefined;
    const recording = capture && new ScriptCapture(fabric, capture);
    const hosts = fabric.nodes.filter(({ spec, device }) => isHost(spec) && !device);
    const adapters = new Map(hosts.map((node) => [node, new Adapter(node)]));
    if (flags.sm === 'builtin')
      startManager([...hosts, ...fabric.nodes.filter((node) => node.port(0))]);

    const commands = { ibkit_responder: responderCommand(fabric, adapters) };
    const run = (): Promise<number> => runTcl(script, { bench, args, commands });
    if (!capture || !recording) return await run();
    const status = await recording.during(run);
    if (status !== 0 && !capture.hasBegun && capture.file.replaces)
      warnOfOldCapture(flags.capture!);
    return status ?? endInterrupted('SIGINT', capture.hasBegun);
  } catch (error) {
    capture?.discard();
    throw error instanceof IGCError ? new InputError(error.message, { cause: error }) : error;
  }
}

function benchOf({ peer, topology: source, plug, capture }: TclFlags): Bench {
  if (!source && !plug) return Bench.facing(peer);
  const topology = loadSparing(source ?? DEFAULT_TOPOLOGY, { capture });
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
