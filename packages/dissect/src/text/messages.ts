// Finds the known messages in a log's text, also where they have been wrapped.
import { COMPLETION, CUE, FORMATS, type Format, LONGEST_CUE } from './formats.js';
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
const REST_OF_DEVICE = /^_?\d{1,3}(?=$| |:(?!\d\d:))/;

export class MessageReader {
  readonly #onMessage: (message: Message) => void;
  #before: Piece[] = [];
  #open: { format: Format; pieces: Piece[]; startLines: number; linesLeft: number } | undefined;

  constructor(onMessage: (message: Message) => void) {
    this.#onMessage = onMessage;
  }

  read(text: string, place: Place): void {
    // A wrap may have cut the cue itself.
    const hasCue = CUE.test(text) || CUE.test(this.#seam(text));
    const piece = { line: place.line, tag: place.tag, text: text.trim(), hasCue };
    const start = this.#findStart(piece);
    if (start && !(start.format.isVague && this.#lacksStatus(start.pieces))) {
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

  #seam(text: string): string {
    const last = this.#before.at(-1);
    return last ? last.text.slice(1 - LONGEST_CUE) + text.slice(0, LONGEST_CUE - 1) : '';
  }

  #begin(format: Format, pieces: Piece[]): void {
    this.end();
    this.#open = { format, pieces, startLines: pieces.length, linesLeft: LINES_AFTER };
  }

  #close(): void {
    if (!this.#open) return;
    const { format, pieces, startLines } = this.#open;
    const source = sourceIn(pieces, startLines);
    const { line, tag } = pieces[0]!;
    this.#open = undefined;
    this.#onMessage({ format, line, tag, source, ...valuesOf(format, pieces) });
  }

  #findStart(piece: Piece): { format: Format; pieces: Piece[] } | undefined {
    let vague: { format: Format; pieces: Piece[] } | undefined;
    for (let count = 0; count <= this.#before.length; count++) {
      const pieces = [...this.#before.slice(this.#before.length - count), piece];
      if (!pieces.some(({ hasCue }) => hasCue)) continue;
      for (const joint of count === 0 ? [''] : JOINTS) {
        const text = join(pieces, joint);
        const format = FORMATS.find(({ start }) => start.test(text));
        // A vague message may be only the end of a known one that a wrap has cut.
        if (format?.isVague) vague ??= { format, pieces };
        else if (format) return { format, pieces: this.#withWrappedStart(format, pieces) };
      }
    }
    return vague;
  }

  /** A start may have optional words before those that identify it, on the line before. */
  #withWrappedStart({ start }: Format, pieces: Piece[]): Piece[] {
    const earlier = this.#before.at(-pieces.length);
    if (!earlier) return pieces;
    const all = [earlier, ...pieces];
    const startsEarlier = JOINTS.some((joint) => {
      const at = join(all, joint).search(start);
      return at >= 0 && at < earlier.text.length;
    });
    return startsEarlier ? all : pieces;
  }

  /** Whether the open message has no status, but for any in these lines. */
  #lacksStatus(besides: readonly Piece[]): boolean {
    if (!this.#open) return false;
    const { format } = this.#open;
    const pieces = this.#open.pieces.filter((piece) => !besides.includes(piece));
    const { status, words } = valuesOf(format, pieces).values;
    return (
      !status && !words && format.details.some(({ source }) => /<(?:status|words)>/.test(source))
    );
  }
}

/** The writer and device that a message's first lines name. A wrap may have made `mlx5_1` of `mlx5_10`. */
function sourceIn(pieces: readonly Piece[], startLines: number): string | undefined {
  const { tag } = pieces[0]!;
  const first = pieces.slice(0, startLines);
  const next = pieces[startLines];
  const rest = next && !next.tag ? REST_OF_DEVICE.exec(next.text)?.[0] : undefined;
  const plain = sourceOf(join(first, ' '), tag);
  if (startLines === 1 && !rest) return plain;
  const mended = sourceOf(join(first, '') + (rest ?? ''), tag);
  return mended && (!plain || mended.includes(plain)) ? mended : plain;
}

function isSameWriter(first: Piece, next: Piece): boolean {
  return (
    mayShareWriter(first.tag, next.tag) && mayShareWriter(writerOf(first.text), writerOf(next.text))
  );
}
