import type { Port } from '@ibkit/fabric';
import { Grh, LinkNextHeader, Lrh } from '@ibkit/packet';
import type { QpContext } from './qp-context.js';

export const MULTICAST_QPN = 0xffffff;

/** Which queue pairs get a copy of each multicast group's packets. */
export class MulticastGroups {
  readonly #members = new Map<string, number[]>();

  constructor(private readonly queuePairs: ReadonlyMap<number, QpContext>) {}

  /** False if it was attached already. */
  attach(qpn: number, gid: Uint8Array, lid: number): boolean {
    const members = this.#members.get(nameOf(gid, lid)) ?? [];
    if (members.includes(qpn)) return false;
    this.#members.set(nameOf(gid, lid), [...members, qpn]);
    return true;
  }

  /** False if it was not attached. */
  detach(qpn: number, gid: Uint8Array, lid: number): boolean {
    const members = this.#members.get(nameOf(gid, lid));
    if (!members?.includes(qpn)) return false;
    const others = members.filter((member) => member !== qpn);
    if (others.length > 0) this.#members.set(nameOf(gid, lid), others);
    else this.#members.delete(nameOf(gid, lid));
    return true;
  }

  membersFor(port: Port, packet: Uint8Array): QpContext[] {
    if (Lrh.get.lnh(packet) !== LinkNextHeader.global) return [];
    const members = this.#members.get(nameOf(Grh.get.dgid(packet, Lrh.size), Lrh.get.dlid(packet)));
    return (members ?? []).map((qpn) => this.queuePairs.get(qpn)!).filter((qp) => qp.port === port);
  }
}

function nameOf(gid: Uint8Array, lid: number): string {
  return String.fromCharCode(lid, ...gid);
}
