import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { available } from './programs.ts';

let found: boolean | undefined;

export function hasTshark(): boolean {
  found ??= spawnSync('tshark', ['-v']).status === 0;
  return available(found, 'tshark');
}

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

/** One line of tshark's tree for a frame. */
export interface ShownField {
  name: string;
  /** That of the protocol under which it stands. */
  protocol: string;
  offset: number;
  size: number;
  /** The value as a display filter has it. */
  value: string;
  /** The whole line, with XML's escapes. */
  line: string;
}

/** For each frame, every protocol and field that tshark shows, in order. `options` are tshark's own. */
export async function tsharkTrees(path: string, options: string[] = []): Promise<ShownField[][]> {
  const args = ['-n', '-r', path, '-T', 'pdml', ...options];
  const { stdout } = await promisify(execFile)('tshark', args, { maxBuffer: 2 ** 29 });
  const frames: ShownField[][] = [];
  let protocol = '';
  for (const [element, tag] of stdout.matchAll(/<(packet|proto|field)\b[^>]*>/g)) {
    const attribute = (key: string): string => element.split(` ${key}="`)[1]?.split('"')[0] ?? '';
    const name = attribute('name');
    if (tag === 'proto') protocol = name;
    if (tag === 'packet') frames.push([]);
    else if (!attribute('hide')) {
      const [offset, size] = [Number(attribute('pos')), Number(attribute('size'))];
      const [value, line] = [attribute('show'), attribute('showname')];
      frames.at(-1).push({ name, protocol, offset, size, value, line });
    }
  }
  return frames;
}
