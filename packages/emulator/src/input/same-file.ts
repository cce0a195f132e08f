import { statSync } from 'node:fs';
import { naming } from './file-errors.js';

/** Whether two paths lead to one file that exists. */
export function isSameFile(a: string, b: string): boolean {
  const [first, second] = [a, b].map((path) =>
    naming(path, () => statSync(path, { throwIfNoEntry: false })),
  );
  return first?.isFile() === true && first.dev === second?.dev && first.ino === second.ino;
}
