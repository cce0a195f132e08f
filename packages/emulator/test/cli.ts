import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchPath } from '#oracle';

export const IBKIT = join(import.meta.dirname, '../bin/ibkit.js');

/** Runs the command with `input` as its standard input. */
export function pipeInto(input, ...args) {
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      [IBKIT, ...args.map(String)],
      { maxBuffer: 2 ** 28 },
      (error, stdout, stderr) => resolve({ status: error ? error.code : 0, stdout, stderr }),
    );
    // A command that refuses its input does not read it all.
    child.stdin.on('error', () => {});
    child.stdin.end(input);
  });
}

export const ibkit = (...args) => pipeInto('', ...args);

export const jsonLines = ({ stdout }) => stdout.split('\n').filter(Boolean).map(JSON.parse);

export function saved(name, content) {
  const path = scratchPath(name);
  writeFileSync(path, content);
  return path;
}
