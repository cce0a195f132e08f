// A capture as the packet list needs it: a small row for each packet, taken apart again on demand.
import { type CapturedPacket, CaptureReader } from '@ibkit/capture';
import { CaptureTally, type Dissection, summarizePacket } from '@ibkit/dissect';
import { formatGid, formatIpv4, type Packet, syndromeOf } from '@ibkit/packet';
import { count, size } from '../ui/format.js';
import { FlowTracker } from './flows.js';
import type { Capture, Row } from './model.js';

/** A browser cannot scroll a list much longer than this. */
const MOST_PACKETS = 500_000;
const MOST_BYTES = 2 ** 30;

export class CaptureBuilder {
  readonly #rows: Row[] = [];
  readonly #flows = new FlowTracker();
  readonly #tally = new CaptureTally();
  readonly #reader = new CaptureReader((captured) => this.#add(captured));
  #startNs: bigint | undefined;
  #bytes = 0;
  #limit: string | undefined;

  constructor(private readonly name: string) {}

  get length(): number {
    return this.#rows.length;
  }

  /** Returns whether there is room for more. Throws a `CaptureError` for a damaged file. */
  push(piece: Uint8Array): boolean {
    this.#reader.push(piece);
    this.#bytes += piece.length;
    if (this.#bytes > MOST_BYTES) this.#limit ??= size(MOST_BYTES);
    return this.#limit === undefined;
  }

  /** `problem` is what stopped the reading, if anything did. */
  finish(problem = this.#limit && `only the first ${this.#limit} are shown`): Capture {
    try {
      if (!problem) this.#reader.end();
    } catch (error) {
      return this.finish((error as Error).message);
    }
    const notes = this.#tally.notes(this.#reader.frames);
    // With nothing to show, the notes are why.
    const shown = problem ?? (this.#rows.length === 0 ? notes.splice(0).join('; ') : undefined);
    const connections = this.#flows.finish(this.#rows);
    return { name: this.name, rows: this.#rows, connections, problem: shown, notes };
  }

  #add(captured: CapturedPacket): void {
    this.#startNs ??= captured.timeNs;
    const dissection = this.#tally.dissect(captured);
    if (!dissection) return;
    if (this.#rows.length === MOST_PACKETS) {
      this.#limit ??= `${count(MOST_PACKETS)} packets`;
      return;
    }
    const row = rowOf(captured, dissection, this.#startNs);
    this.#flows.add(row, dissection.packet);
    this.#rows.push(row);
  }
}

function rowOf(captured: CapturedPacket, dissection: Dissection, startNs: bigint): Row {
  const { packet, mad, problem } = dissection;
  const [source, destination] = addressesOf(packet);
  const [title = '', ...rest] = summarizePacket(dissection)
    .split('  ')
    .slice(source ? 1 : 0);
  const { bth, icrc, vcrc, lpcrc } = packet;
  const kind = syndromeOf(packet)?.kind;
  return {
    index: captured.index,
    timeNs: Number(captured.timeNs - startNs),
    bytes: captured.bytes,
    wireLength: captured.wireLength,
    linkType: captured.linkType,
    source,
    destination,
    title,
    detail: rest.join('  '),
    psn: bth?.psn,
    isNak: kind === 'nak' || kind === 'rnrNak',
    isDamaged: [icrc, vcrc, lpcrc].some((crc) => crc?.valid === false) || problem !== undefined,
    isMad: mad !== undefined,
    flow: undefined,
    isResent: false,
    gap: 0,
  };
}

function addressesOf({ lrh, grh, ipv4, ipv6 }: Packet): [source: string, destination: string] {
  if (lrh) return [`LID ${lrh.slid}`, `LID ${lrh.dlid}`];
  if (ipv4) return [formatIpv4(ipv4.source), formatIpv4(ipv4.destination)];
  if (ipv6) return [formatGid(ipv6.source), formatGid(ipv6.destination)];
  return grh ? [formatGid(grh.sgid), formatGid(grh.dgid)] : ['', ''];
}
