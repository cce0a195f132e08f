// Everything that tshark shows of each MAD in a capture.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export interface ShownField {
  /** Without `infiniband.`. */
  name: string;
  /** As `-T fields` would print it. */
  show: string;
  /** The bytes that tshark says it came from, in hexadecimal. */
  raw: string;
}

/** By frame number, in the order of tshark's tree, from the common MAD header on. */
export async function tsharkMads(path: string): Promise<Map<number, ShownField[]>> {
  const args = ['-n', '-r', path, '-Y', 'infiniband.mad', '-T', 'pdml'];
  const { stdout } = await promisify(execFile)('tshark', args, { maxBuffer: 2 ** 30 });
  const frames = new Map<number, ShownField[]>();
  for (const packet of stdout.split('<packet>').slice(1)) {
    const lines = packet.split('\n');
    const fields = lines
      .slice(lines.findIndex((line) => line.includes('name="infiniband.mad"')))
      .filter((line) => line.includes('<field name="infiniband.'))
      .map((line) => ({
        name: attribute(line, 'name').replace('infiniband.', ''),
        show: attribute(line, 'show'),
        raw: attribute(line, 'value'),
      }));
    const numbered = lines.find((line) => line.includes('name="frame.number"'));
    frames.set(Number(attribute(numbered, 'show')), fields);
  }
  return frames;
}

function attribute(element: string, name: string): string {
  return element.match(` ${name}="([^"]*)"`)?.[1] ?? '';
}
