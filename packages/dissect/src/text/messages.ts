// Finds the known messages in a log's text, also where they have been wrapped.
import { CUE, FORMATS, type Format } from './formats.js';
import { mayShareWriter, type Place, sourceOf, writerOf } from './origin.js';

export interface Message extends Place {
  readonly format: Format;
  readonly source: string | undefined;
  /** What the format's named groups matched. */
  readonly values: Readonly<Record<string, string>>;
}

interface Piece extends Place {
  readonly text: string;
  readonly hasCue: boolean;
}

/** How many lines a message may have before the one that completes its start, and after it. */
const LINES_BEFORE = 2;
const LINES_AFTER = 5;
/** Mail wraps between words; a terminal wraps anywhere. */
const JOINTS = [' ', ''];

export class MessageReader {
  readonly #onMessage: (message: Message) => void;
  #before: Piece[] = [];
  #open:
    | { format: Format; pieces: Piece[]; source: string | undefined; linesLeft: number }
    | undefined;

  constructor(onMessage: (message: Message) => void) {
    this.#onMessage = onMessage;
  }

  read(text: string, place: Place): void {
    const piece = { line: place.line, tag: place.tag, text: text.trim(), hasCue: CUE.test(text) };
    const start = this.#findStart(piece);
    if (start && !(start.format.isVague && this.#lacksStatus())) {
      this.end();
      const source = sourceOf(join(start.pieces, ' '), start.pieces[0]!.tag);
      this.#open = { ...start, source, linesLeft: LINES_AFTER };
      return;
    }
    if (start) this.#before = [];
    else if (this.#before.push(piece) > LINES_BEFORE) this.#before.shift();
    if (!this.#open) return;
    if (isSameWriter(this.#open.pieces[0]!, piece)) this.#open.pieces.push(piece);
    if (--this.#open.linesLeft === 0) this.#close();
  }

  /** Nothing that follows continues what came before. */
  end(): void {
    this.#close();
    this.#before = [];
  }

  #close(): void {
    if (!this.#open) return;
    const { format, pieces, source } = this.#open;
    const { line, tag } = pieces[0]!;
    this.#open = undefined;
    this.#onMessage({ format, line, tag, source, values: valuesOf(format, pieces) });
  }

  #findStart(piece: Piece): { format: Format; pieces: Piece[] } | undefined {
    for (let count = 0; count <= this.#before.length; count++) {
      const pieces = [...this.#before.slice(this.#before.length - count), piece];
      if (!pieces.some(({ hasCue }) => hasCue)) continue;
      for (const joint of count === 0 ? [''] : JOINTS) {
        const text = join(pieces, joint);
        const format = FORMATS.find(({ start }) => start.test(text));
        if (format) return { format, pieces };
      }
    }
    return undefined;
  }

  #lacksStatus(): boolean {
    if (!this.#open) return false;
    const { format, pieces } = this.#open;
    const { status, words } = valuesOf(format, pieces);
    return (
      !status && !words && format.details.some(({ source }) => /<(?:status|words)>/.test(source))
    );
  }
}

function isSameWriter(first: Piece, next: Piece): boolean {
  return (
    mayShareWriter(first.tag, next.tag) && mayShareWriter(writerOf(first.text), writerOf(next.text))
  );
}

function join(pieces: readonly Piece[], joint: string): string {
  return pieces.map(({ text }) => text).join(joint);
}

function valuesOf({ start, details }: Format, pieces: readonly Piece[]): Record<string, string> {
  const values: Record<string, string> = {};
  for (const joint of JOINTS) {
    const text = join(pieces, joint);
    const opening = start.exec(text);
    const from = opening?.index ?? 0;
    // The older UCX has the queue pair before the syndromes.
    const found = details.map((detail) => detail.exec(text.slice(from)) ?? detail.exec(text));
    for (const match of [opening, ...found]) {
      for (const [name, value] of Object.entries(match?.groups ?? {})) {
        if (value !== undefined) values[name] ??= value;
      }
    }
  }
  return values;
}
