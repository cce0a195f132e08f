import type { Port, Timer } from '@ibkit/fabric';
import {
  DirectedSmp,
  LidRoutedSmp,
  MAD_SIZE,
  MadStatus,
  Method,
  MgmtClass,
  SMP_DATA_OFFSET,
  SmpAttribute,
} from '@ibkit/mad';
import { PERMISSIVE_LID } from '@ibkit/packet';
import type { Path } from './subnet.js';

export interface SmpRequest {
  /** A directed route, or a LID. */
  readonly to: Path | number;
  readonly attribute: keyof typeof SmpAttribute;
  readonly modifier?: number;
  /** With data it is a Set; without, a Get. */
  readonly data?: Uint8Array;
  /** `data` is valid only for the call. */
  onReply?(data: Uint8Array): void;
  /** Whether a refusal shows that an earlier try worked, and only its response was lost. */
  isAlreadyDone?(data: Uint8Array): boolean;
}

/** Requests whose order does not matter. They are made one by one, as they can be sent. */
export type Batch = Iterable<SmpRequest>;

const WINDOW = 32;
const TIMEOUT_NS = 200e6;
const TRIES = 4;

/** One outstanding request. Its index is the low part of its transaction ID. */
interface Slot {
  readonly mad: Uint8Array;
  readonly timer: Timer;
  request: SmpRequest | undefined;
  transactionId: number;
  tries: number;
}

/** Sends batches of SMPs, one after another, with a window, timeouts and retries. */
export class SmpClient {
  sent = 0;
  readonly failures: string[] = [];

  readonly #slots: Slot[];
  readonly #stopListening: () => void;
  #batch: Iterator<SmpRequest> = [][Symbol.iterator]();

  /** Starts at once. The next batch is asked for when every request of the last has ended. */
  constructor(
    private readonly port: Port,
    private readonly batches: Iterator<Batch>,
    private readonly onDone: () => void,
  ) {
    const { smps, fabric } = port.node;
    this.#slots = Array.from({ length: WINDOW }, (_, transactionId) => {
      const timer = fabric.clock.timer(() => this.#timedOut(slot));
      const mad = new Uint8Array(MAD_SIZE);
      const slot: Slot = { mad, timer, request: undefined, transactionId, tries: 0 };
      return slot;
    });
    this.#stopListening = smps.listen((mad) => this.#receive(mad));
    fabric.clock.after(0, () => this.#nextBatch());
  }

  #nextBatch(): void {
    while (this.#slots.every(({ request }) => !request)) {
      const batch = this.batches.next();
      if (batch.done) {
        this.#stopListening();
        this.onDone();
        return;
      }
      this.#batch = batch.value[Symbol.iterator]();
      for (const slot of this.#slots) this.#fill(slot);
    }
  }

  #fill(slot: Slot): void {
    slot.timer.stop();
    slot.request = this.#batch.next().value;
    if (!slot.request) return;
    slot.transactionId += WINDOW;
    slot.tries = 0;
    encode(slot.request, slot.transactionId, slot.mad);
    this.#send(slot);
  }

  #send(slot: Slot): void {
    const { to } = slot.request!;
    slot.tries++;
    this.sent++;
    slot.timer.start(TIMEOUT_NS);
    this.port.node.smps.send(this.port, slot.mad, typeof to === 'number' ? to : PERMISSIVE_LID);
  }

  #receive(mad: Uint8Array): void {
    const transactionId = Number(DirectedSmp.get.transactionId(mad));
    const slot = this.#slots[transactionId % WINDOW]!;
    const { request } = slot;
    if (!request || slot.transactionId !== transactionId) return;
    const status = DirectedSmp.get.status(mad);
    const data = mad.subarray(SMP_DATA_OFFSET);
    if (status === MadStatus.ok || request.isAlreadyDone?.(data)) request.onReply?.(data);
    else this.#fail(request, `was refused with status 0x${status.toString(16)}`);
    this.#moveOn(slot);
  }

  #timedOut(slot: Slot): void {
    if (slot.tries < TRIES) {
      this.#send(slot);
    } else {
      this.#fail(slot.request!, `got no response in ${TRIES} tries`);
      this.#moveOn(slot);
    }
  }

  #moveOn(slot: Slot): void {
    this.#fill(slot);
    if (!slot.request) this.#nextBatch();
  }

  #fail({ to, attribute, data }: SmpRequest, outcome: string): void {
    const target = typeof to === 'number' ? `LID ${to}` : `directed route ${[0, ...to]}`;
    this.failures.push(`${data ? 'Set' : 'Get'}(${attribute}) to ${target} ${outcome}`);
  }
}

const NO_DATA = new Uint8Array(0);
const INITIAL_PATH = DirectedSmp.offsetOf('initialPath');

function encode(request: SmpRequest, transactionId: number, mad: Uint8Array): void {
  const { to, data } = request;
  const header = {
    baseVersion: 1,
    mgmtClass: typeof to === 'number' ? MgmtClass.lidRoutedSmp : MgmtClass.directedSmp,
    classVersion: 1,
    method: data ? Method.set : Method.get,
    transactionId,
    attributeId: SmpAttribute[request.attribute],
    attributeModifier: request.modifier ?? 0,
    data: data ?? NO_DATA,
  };
  LidRoutedSmp.encode(header, mad);
  if (typeof to === 'number') return;
  DirectedSmp.set.hopCount(mad, 0, to.length);
  DirectedSmp.set.drSlid(mad, 0, PERMISSIVE_LID);
  DirectedSmp.set.drDlid(mad, 0, PERMISSIVE_LID);
  mad.set(to, INITIAL_PATH + 1);
}
