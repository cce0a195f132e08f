import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';

const inside = (folder: string): string => join(folder, 'opensm');

/** OpenSM would share the machine's own files with every other fabric, and need root for them. */
export function opensmFolders(privateFolder: string): Record<string, string> {
  const ours = inside(privateFolder);
  mkdirSync(ours);
  // A shell keeps the variables of an earlier fabric, which are not the user's choice.
  const { IBKIT_SOCKET, OSM_CACHE_DIR, OSM_TMP_DIR } = process.env;
  const earlier = IBKIT_SOCKET && inside(dirname(IBKIT_SOCKET));
  const choose = (given?: string): string => (given && given !== earlier ? given : ours);
  return { OSM_CACHE_DIR: choose(OSM_CACHE_DIR), OSM_TMP_DIR: choose(OSM_TMP_DIR) };
}
