import type { Random } from '@ibkit/fabric';
import type {
  MemoryRegion,
  ReceiveRequest,
  Segment,
  SendRequest,
  WorkCompletion,
} from '@ibkit/hca';

/** Small, so that requests often touch the same bytes. */
export const AREA = 12_000;
export const DEPTH = 8;

export interface Expected extends Pick<WorkCompletion, 'id' | 'status' | 'operation' | 'length'> {
  readonly immediate: number | undefined;
}

/** Requests to post, and the completions that they must give. */
interface Plan {
  readonly sends: SendRequest[];
  readonly receives: ReceiveRequest[];
  readonly sent: Expected[];
  readonly received: Expected[];
}

type Span = readonly [start: number, end: number];

const OPERATIONS = [
  'send',
  'write',
  'read',
  'send',
  'write',
  'read',
  'fetchAdd',
  'compareSwap',
] as const;

const overlap = (these: Span[], those: Span[]): boolean =>
  these.some(([a, b]) => those.some(([c, d]) => a < d && c < b));

const gather = (memory: Buffer, spans: Span[]): Buffer =>
  Buffer.concat(spans.map((span) => memory.subarray(...span)));

function scatter(data: Buffer, memory: Buffer, spans: Span[]): void {
  let at = 0;
  for (const [start, end] of spans) at += data.subarray(at).copy(memory, start, 0, end - start);
}

const segments = (region: MemoryRegion, spans: Span[]): Segment[] =>
  spans.map(([start, end]) => region.segment(start, end - start));

/** One direction of a connection. It makes requests up, and does each at once to copies of the memory. */
export class Model {
  readonly near: Buffer;
  readonly far: Buffer;
  /** Since the last fence: what READs and atomics will store here, and what READs look at there. */
  #arriving: Span[] = [];
  #beingRead: Span[] = [];
  #lastId = 2n ** 63n;

  constructor(
    private readonly local: MemoryRegion,
    private readonly remote: MemoryRegion,
    private readonly random: Random,
  ) {
    this.near = Buffer.from(local.bytes);
    this.far = Buffer.from(remote.bytes);
  }

  plan(count: number): Plan {
    const plan: Plan = { sends: [], receives: [], sent: [], received: [] };
    this.#arriving = [];
    this.#beingRead = [];
    for (let left = count; left > 0; left--) {
      const operation = OPERATIONS[this.random.below(OPERATIONS.length)]!;
      const isAtomic = operation === 'fetchAdd' || operation === 'compareSwap';
      const length = isAtomic ? 8 : this.#length();
      const id = ++this.#lastId;
      const signaled = left === 1 || this.random.chance(0.7);
      const request = isAtomic
        ? this.#atomic(operation)
        : operation === 'read'
          ? this.#read(length)
          : this.#push(operation, length, plan);
      plan.sends.push({ ...request, id, signaled });
      if (signaled)
        plan.sent.push({ id, status: 'success', operation, length, immediate: undefined });
    }
    return plan;
  }

  #push(operation: 'send' | 'write', length: number, plan: Plan): SendRequest {
    const { random } = this;
    const inline = length <= 300 && random.chance(0.5);
    const from = inline ? [] : this.#spans(length, 5);
    const to =
      operation === 'send' ? this.#spans(length + random.below(9), 5) : this.#spans(length, 1);
    const data = inline
      ? Buffer.alloc(length).map(() => random.below(256))
      : gather(this.near, from);
    const immediate = random.chance(0.4) ? random.below(2 ** 32) : undefined;
    scatter(Buffer.from(data), this.far, to);
    if (operation === 'send' || immediate !== undefined) {
      const id = random.below(1000);
      const kind = operation === 'send' ? 'receive' : 'receiveWrite';
      plan.receives.push({ id, local: operation === 'send' ? segments(this.remote, to) : [] });
      plan.received.push({ id, status: 'success', operation: kind, length, immediate });
    }
    const source = inline ? { inline: data } : { local: segments(this.local, from) };
    const remote = segments(this.remote, to)[0];
    return { operation, ...source, remote, immediate, fence: this.#fence(from, to) };
  }

  #read(length: number): SendRequest {
    const [from, to] = [this.#spans(length, 1), this.#spans(length, 5)];
    scatter(gather(this.far, from), this.near, to);
    this.#beingRead.push(...from);
    this.#arriving.push(...to);
    return {
      operation: 'read',
      local: segments(this.local, to),
      remote: segments(this.remote, from)[0],
    };
  }

  #atomic(operation: 'fetchAdd' | 'compareSwap'): SendRequest {
    const { random, far } = this;
    const at = 8 * random.below(random.chance(0.7) ? 2 : AREA / 8);
    const to = this.#spans(8, 2);
    const original = far.readBigUInt64LE(at);
    const operand = BigInt(random.below(2 ** 32)) * 0xffff_fffbn;
    const compare = random.chance(0.7) ? original : operand;
    scatter(far.subarray(at, at + 8), this.near, to);
    if (operation === 'fetchAdd') far.writeBigUInt64LE(BigInt.asUintN(64, original + operand), at);
    else if (compare === original) far.writeBigUInt64LE(operand, at);
    const fence = this.#fence([], [[at, at + 8]]);
    this.#arriving.push(...to);
    const common = { local: segments(this.local, to), remote: this.remote.segment(at), fence };
    return operation === 'fetchAdd'
      ? { operation, add: operand, ...common }
      : { operation, compare, swap: operand, ...common };
  }

  /** Only where the specification lets a request overtake an earlier READ or atomic (IBA 10.8.3.3). */
  #fence(readHere: Span[], writtenThere: Span[]): boolean {
    if (!overlap(readHere, this.#arriving) && !overlap(writtenThere, this.#beingRead)) return false;
    this.#arriving = [];
    this.#beingRead = [];
    return true;
  }

  #length(): number {
    const { random } = this;
    const onBoundary = Math.max(0, 256 * random.below(17) + random.below(3) - 1);
    return [random.below(4), random.below(300), onBoundary, random.below(9000)][random.below(4)]!;
  }

  /** Up to `most` pieces, anywhere, that add up to `length`. */
  #spans(length: number, most: number): Span[] {
    const { random } = this;
    const cuts = Array.from({ length: random.below(most) }, () => random.below(length + 1));
    const bounds = [0, ...cuts.sort((a, b) => a - b), length];
    return bounds.slice(1).map((end, i) => {
      const start = random.below(AREA - (end - bounds[i]!));
      return [start, start + end - bounds[i]!];
    });
  }
}
