/** Of the start of a file, in characters. */
const JUDGED = 512;
// biome-ignore lint/suspicious/noControlCharactersInRegex: those that no terminal session leaves
const NOT_IN_TEXT = /[\0-\x06\x0e-\x1a\x1c-\x1f\ufffd]/g;

/** Whether a decoded file is a log or hex, and not raw bytes. It goes by the start. */
export function isText(decoded: string): boolean {
  const start = decoded.slice(0, JUDGED);
  const count = (kind: RegExp): number => start.match(kind)?.length ?? 0;
  // Raw bytes that start as a byte order mark does decode as letters, but seldom as ASCII.
  return 8 * count(NOT_IN_TEXT) < start.length && 16 * count(/[\s -~]/g) >= start.length;
}
