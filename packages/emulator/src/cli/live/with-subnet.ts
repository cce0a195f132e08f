import { type LiveSubnet, serve } from '../../live/live-subnet.js';
import { warn } from '../output.js';
import type { FabricFlags } from './commands.js';

export const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** Serves a subnet for as long as `use` takes. No signal ends the process before it has tidied up. */
export async function withSubnet(
  { topology, sm, seed, capture }: FabricFlags,
  use: (live: LiveSubnet) => Promise<void>,
): Promise<void> {
  const live = await serve({ topology, sm, seed, capture, onWarning: warn });
  for (const signal of ENDING_SIGNALS) process.on(signal, () => {});
  try {
    for (const warning of live.subnet.warnings) warn(warning);
    await use(live);
    live.close();
  } catch (error) {
    live.close({ discardCapture: true });
    throw error;
  }
}

/** Debian keeps the InfiniBand tools where only root's PATH leads. */
export const TOOLS_FOLDER = '/usr/sbin';

export function lacksTools(searchPath: string): boolean {
  return !searchPath.split(':').includes(TOOLS_FOLDER);
}
