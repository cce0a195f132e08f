import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { available } from './programs.ts';

export const hasTshark = (): boolean =>
  available(spawnSync('tshark', ['-v']).status === 0, 'tshark');

/** For each frame, the fields that tshark found of those asked for, with its default settings. */
export async function tshark(path: string, fields: string[]): Promise<Record<string, string>[]> {
  const columns = fields.flatMap((field) => ['-e', field]);
  const args = ['-n', '-r', path, '-T', 'fields', '-E', 'occurrence=f', ...columns];
  const { stdout } = await promisify(execFile)('tshark', args, { maxBuffer: 2 ** 30 });
  const lines = stdout.split('\n').slice(0, -1);
  return lines.map((line) =>
    Object.fromEntries(line.split('\t').flatMap((value, i) => (value ? [[fields[i], value]] : []))),
  );
}
