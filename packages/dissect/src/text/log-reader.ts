import type { JsonObject } from '../json/json.js';
import { CqeAssembler } from './cqe-rows.js';
import { Drafts } from './drafts.js';
import { completionContent, trapContent } from './explain.js';
import type { Content, Finding } from './finding.js';
import { COMPLETION, TRAP } from './formats.js';
import { cleanLine, LineSplitter } from './lines.js';
import { type Message, MessageReader } from './messages.js';
import { mayShareWriter, type Place } from './origin.js';
import { type Row, RowReader } from './rows.js';
import { statedBy } from './stated.js';
import { WqeAssembler } from './wqe-rows.js';

/** How soon after a dump or trap a second line about the same event comes. */
const RESTATING_LINES = 8;
const LONGEST_MAIL_LINE = 1000;
/** JSON and syslog spell out the line ends inside one record. */
const SPELLED_LINE_END = /\\n|#012/;

/**
 * Finds dumps, status lines and traps in a log of any size, given in pieces of any size. Findings
 * come in the order of their lines, each once the few lines that could add to it have passed.
 */
export class LogReader {
  readonly #drafts: Drafts;
  readonly #cqes: CqeAssembler;
  readonly #wqes: WqeAssembler;
  readonly #lines = new LineSplitter((text, line) => this.#readLine(text, line));
  readonly #messages = new MessageReader((message) => this.#readMessage(message));
  readonly #rows = new RowReader(
    (row) => this.#readRow(row),
    (text, place) => this.#messages.read(text, place),
  );
  /** Events that another layer may be about to report again. */
  #recent: (Place & { fields: JsonObject })[] = [];
  /** The start of a line of quoted-printable mail. */
  #softBreak: { text: string; line: number } | undefined;

  constructor(onFinding: (finding: Finding) => void) {
    this.#drafts = new Drafts(onFinding);
    this.#cqes = new CqeAssembler(this.#drafts);
    this.#wqes = new WqeAssembler(this.#drafts);
  }

  /** Reads the next piece of text. */
  push(text: string): void {
    this.#lines.push(text);
  }

  /** Reports what is still held back. */
  end(): void {
    this.#lines.end();
    if (this.#softBreak) this.#readLine('', this.#softBreak.line);
    this.#rows.end();
    this.#messages.end();
    this.#drafts.release(Number.POSITIVE_INFINITY);
  }

  #readLine(raw: string, ownLine: number): void {
    const line = this.#softBreak?.line ?? ownLine;
    const text = (this.#softBreak?.text ?? '') + raw;
    const isBroken = raw.length >= 75 && raw.length <= 77 && /[^=]=$/.test(raw);
    this.#softBreak =
      isBroken && text.length < LONGEST_MAIL_LINE ? { text: text.slice(0, -1), line } : undefined;
    if (this.#softBreak) return;
    for (const part of text.split(SPELLED_LINE_END)) {
      const clean = cleanLine(part).replace(/\s{2,}|[^\S ]/g, ' ');
      if (clean) this.#rows.read(clean, line);
      this.#drafts.release(line);
    }
  }

  #readRow(row: Row): void {
    this.#messages.end();
    if (this.#wqes.read(row)) return;
    const content = this.#cqes.read(row);
    if (!content) return;
    this.#wqes.noteError(content);
    this.#remember(row, content);
  }

  #readMessage(message: Message): void {
    const { format, line, tag, source } = message;
    const { layout, isHeading = false } = format;
    const { fields: stated, problem } = statedBy(message);
    const { verb, ...fields } = stated;
    if (layout.endsWith('Wqe')) {
      this.#wqes.start(message, fields);
      return;
    }
    if (isHeading) this.#wqes.interrupt(tag);

    let content: Content;
    if (layout === TRAP) {
      if ((fields.trapNumber ?? fields.vendorId) === undefined) return;
      content = { ...trapContent(fields), problem };
      if (/^received/i.test(verb as string)) this.#remember(message, content);
      else if (this.#isRestated(message, fields, ['trapNumber', 'vendorId', 'lid'])) return;
    } else if (fields.status || fields.syndrome !== undefined) {
      // A line that names the peer says more than the dump before it.
      const mayRestate = !isHeading && fields.peer === undefined;
      if (
        mayRestate &&
        this.#isRestated(message, fields, ['status', 'syndrome', 'vendorSyndrome', 'qpn'])
      )
        return;
      content = { ...completionContent(layout, fields), problem };
      this.#wqes.noteError(content);
    } else {
      if (layout === COMPLETION || !isHeading || this.#isSecondHeading(message)) return;
      const lost = 'the last row of the dump, which has the syndrome, is missing';
      content = { ...completionContent(layout, fields), problem: lost };
    }
    const isKernel = format.isKernel || message.values.inHex !== undefined;
    this.#drafts.add({ line, tag, source, content, isOpen: isHeading, isKernel });
  }

  /** Some kernels give the status on one line, and announce the dump on the next. */
  #isSecondHeading({ format, line, tag }: Message): boolean {
    const first = this.#drafts.headings(format.layout, tag).at(-1);
    return first?.content?.fields.status !== undefined && line - first.line <= RESTATING_LINES;
  }

  #remember({ line, tag }: Place, { fields }: Content): void {
    this.#recent = [...this.#recent.slice(-RESTATING_LINES), { line, tag, fields }];
  }

  #isRestated({ line, tag }: Place, fields: JsonObject, names: string[]): boolean {
    const at = this.#recent.findIndex(
      (event) =>
        line - event.line <= RESTATING_LINES &&
        mayShareWriter(event.tag, tag) &&
        names.every((name) => fields[name] === undefined || fields[name] === event.fields[name]),
    );
    if (at >= 0) this.#recent.splice(at, 1);
    return at >= 0;
  }
}

/** All that `LogReader` finds in a text. */
export function readLog(text: string): Finding[] {
  const findings: Finding[] = [];
  const reader = new LogReader((finding) => findings.push(finding));
  reader.push(text);
  reader.end();
  return findings;
}
