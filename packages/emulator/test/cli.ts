import { execFile } from 'node:child_process';
import { join } from 'node:path';

export const IBKIT = join(import.meta.dirname, '../bin/ibkit.js');

export function ibkit(...args) {
  return new Promise((resolve) => {
    execFile(process.execPath, [IBKIT, ...args.map(String)], (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, stdout, stderr }),
    );
  });
}
