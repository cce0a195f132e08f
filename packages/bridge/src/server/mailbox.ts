import { constants } from 'node:os';
import { MailboxFlag, MailboxLetter, MailboxTake } from '../protocol/message.js';
import type { Channel } from './channel.js';
import { Refusal, type Session } from './session.js';

/** An event that a program has yet to take. */
export interface Letter {
  /** What it concerns, and is discarded with. */
  readonly about: object;
  /** Gives its bytes, as the program takes it. */
  open(): Uint8Array;
}

/** A queue of events, behind a descriptor that the program can poll. */
export class Mailbox {
  #letters: Letter[] = [];
  #isFlagged = false;

  constructor(readonly channel: Channel) {}

  post(letter: Letter): void {
    this.#letters.push(letter);
    if (!this.#isFlagged) this.channel.send(MailboxFlag, {});
    this.#isFlagged = true;
  }

  /** Takes back what has not been read. The client then has to settle the mailbox. */
  withdraw(about: object): Letter[] {
    const withdrawn = this.#letters.filter((letter) => letter.about === about);
    if (withdrawn.length > 0) this.#letters = this.#letters.filter((kept) => kept.about !== about);
    return withdrawn;
  }

  answer(calls: Channel, wanted: boolean): void {
    const bytes = wanted ? this.#letters.shift()?.open() : undefined;
    const lowerFlag = this.#isFlagged && this.#letters.length === 0;
    if (lowerFlag) this.#isFlagged = false;
    calls.send(MailboxLetter, { lowerFlag: Number(lowerFlag) }, bytes);
  }
}

/** Lets the client use any channel that it has joined as a mailbox, which goes by that channel's id. */
export function serveMailboxes(session: Session): (id: number) => Mailbox {
  const mailboxes = new WeakMap<Channel, Mailbox>();
  const mailboxOf = (id: number): Mailbox => {
    const channel = session.channel(id);
    if (!mailboxes.has(channel)) mailboxes.set(channel, new Mailbox(channel));
    return mailboxes.get(channel)!;
  };
  session.on(MailboxTake, ({ mailbox, wanted }, _, calls) => {
    // One thread may close a descriptor while another waits on it.
    if (!session.hasChannel(mailbox)) throw new Refusal(constants.errno.EBADF);
    mailboxOf(mailbox).answer(calls, wanted !== 0);
  });
  return mailboxOf;
}
