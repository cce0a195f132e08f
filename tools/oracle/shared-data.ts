import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

/** Real captures and topologies are not ours to ship; they lie beside the checkout, if anywhere. */
const SHARED = join(import.meta.dirname, '../../../shared');

export function sharedPath(path: string): string | undefined {
  return existsSync(join(SHARED, path)) ? join(SHARED, path) : undefined;
}

/** Rows for `test.for`. With no data there is one row with no path, for the test to skip. */
export function sharedFiles(folder: string, pattern = /./): { name: string; path?: string }[] {
  const found = sharedPath(join('data', folder));
  if (!found) return [{ name: `shared/data/${folder} is absent` }];
  const names = readdirSync(found).filter((name) => pattern.test(name));
  return names.map((name) => ({ name, path: join(found, name) }));
}
