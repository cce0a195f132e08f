import { printable } from '@ibkit/codec';
import { ExitStatus } from './exit-status.js';

export function complain(message: string): void {
  process.stderr.write(`ibkit: ${printable(message)}\n`);
  process.exitCode = ExitStatus.badInput;
}

export function warn(message: string): void {
  process.stderr.write(`ibkit: warning: ${printable(message)}\n`);
}

/** JSON leaves some control characters as they are, and a terminal would obey them. */
export function toJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Lines for stdout, written in bulk and no faster than its reader takes them. */
export class Output {
  #text = '';

  line(line: string): void {
    this.#text += `${line}\n`;
  }

  async flush(): Promise<void> {
    const text = this.#text;
    this.#text = '';
    if (text !== '') await new Promise((resolve) => process.stdout.write(text, resolve));
  }
}
