import type { GmpAddress, Port } from '@ibkit/fabric';
import { MAD_SIZE } from '@ibkit/mad';
import { frameSize } from '../protocol/frames.js';
import { UmadReceived } from '../protocol/umad.js';
import type { Channel } from '../server/channel.js';
import { receivedHeader } from './addresses.js';

/** Linux keeps this many messages for a program, however long they are. */
const MAX_UNREAD = 200_000;
/** Linux has no such limit. It keeps one program from taking all of the emulator's memory. */
const MAX_UNREAD_BYTES = 2 ** 29;
const BYTES_PER_MAD = frameSize(UmadReceived, undefined) + MAD_SIZE;

/** The messages that wait for `umad_recv`. The one that fills it has the library say so. */
export class Inbox {
  /** At least as many bytes as the unread long messages have past their first MAD. */
  #extraBytes = 0;

  constructor(
    private readonly port: Port,
    private readonly channel: Channel,
  ) {}

  /** With an errno for its `status`, the message is the header of a failed send. */
  deliver(agent: number, message: Uint8Array, peer: GmpAddress, status: number): void {
    const { backlog } = this.channel;
    const { length } = message;
    this.#extraBytes = Math.min(this.#extraBytes, backlog);
    const unread = (backlog - this.#extraBytes) / BYTES_PER_MAD;
    // As on Linux, news of a timeout still gets into a full queue.
    if (backlog >= MAX_UNREAD_BYTES || (unread >= MAX_UNREAD && status === 0)) return;

    const extraBytes = Math.max(length - MAD_SIZE, 0);
    const fills =
      unread + 1 >= MAX_UNREAD || backlog + BYTES_PER_MAD + extraBytes >= MAX_UNREAD_BYTES;
    const header = receivedHeader(this.port, peer, agent, status, length, fills);
    const padded = length < MAD_SIZE ? Buffer.concat([message], MAD_SIZE) : message;
    this.#extraBytes += extraBytes;
    this.channel.send(UmadReceived, header, padded);
  }
}
