import { Grh, LinkNextHeader, Lrh } from '@ibkit/packet';

/** Which queue pairs get a copy of each multicast group's packets. */
export class MulticastGroups {
  readonly #members = new Map<string, number[]>();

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

  /** The numbers of the queue pairs that are attached to a packet's group. */
  membersFor(packet: Uint8Array): readonly number[] {
    if (Lrh.get.lnh(packet) !== LinkNextHeader.global) return [];
    return this.#members.get(nameOf(Grh.get.dgid(packet, Lrh.size), Lrh.get.dlid(packet))) ?? [];
  }
}

function nameOf(gid: Uint8Array, lid: number): string {
  return String.fromCharCode(lid, ...gid);
}
