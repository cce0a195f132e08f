import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { type CapturedPacket, CaptureReader, CaptureWriter, type LinkType } from '@ibkit/capture';
import { scratchPath } from './scratch.ts';

export function readCapture(path: string): CapturedPacket[] {
  const packets: CapturedPacket[] = [];
  const reader = new CaptureReader((packet) => packets.push(packet));
  reader.push(readFileSync(path));
  reader.end();
  return packets;
}

/** Returns the path of a scratch capture of the packets. */
export function writeCapture(packets: Uint8Array[], linkType: LinkType = 'infiniband'): string {
  const path = scratchPath('packets.pcap');
  const writer = new CaptureWriter((piece) => appendFileSync(path, piece), { linkType });
  for (const [i, packet] of packets.entries()) writer.write(packet, 1000 * i);
  writer.flush();
  return path;
}

/** Returns the path of a copy of a capture that Wireshark's `editcap` has rewritten with these flags. */
export function editcap(path: string, ...flags: (string | number)[]): string {
  const edited = scratchPath('edited');
  execFileSync('editcap', [...flags.map(String), path, edited], { stdio: 'pipe' });
  return edited;
}
