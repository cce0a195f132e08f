// Finds the known messages in a log's text, also where they have been wrapped.
import { COMPLETION, CUE, FORMATS, type Format } from './formats.js';
import { mayShareWriter, type Place, sourceOf, writerOf } from './origin.js';
import { JOINTS, join, splitRunOn, type Values, valuesOf } from './values.js';

export interface Message extends Place, Values {
  readonly format: Format;
  readonly source: string | undefined;
}

interface Piece extends Place {
  readonly text: string;
  readonly hasCue: boolean;
}

/** How many lines a message may have before the one that completes its start, and after it. */
const LINES_BEFORE = 2;
const LINES_AFTER = 5;
/** A time stamp, with which no wrapped line goes on. */
const FRESH_LINE = /^(?:\[ ?\d+\.\d+\]|(?:\w{3} \d{1,2} )?\d\d:\d\d:\d\d|\d{4}-\d\d-\d\d)/;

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
      const { format, pieces } = start;
      if (pieces.length > 1 || format.isVague) this.#begin(format, pieces);
      else
        for (const text of splitRunOn(format, piece.text))
          this.#begin(format, [{ ...piece, text }]);
      return;
    }
    if (this.#open?.format.layout === COMPLETION && FRESH_LINE.test(piece.text) && !start)
      this.#close();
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

  #begin(format: Format, pieces: Piece[]): void {
    this.end();
    const source = sourceOf(join(pieces, ' '), pieces[0]!.tag);
    this.#open = { format, pieces, source, linesLeft: LINES_AFTER };
  }

  #close(): void {
    if (!this.#open) return;
    const { format, pieces, source } = this.#open;
    const { line, tag } = pieces[0]!;
    this.#open = undefined;
    this.#onMessage({ format, line, tag, source, ...valuesOf(format, pieces) });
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
    const { status, words } = valuesOf(format, pieces).values;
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
