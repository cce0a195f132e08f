import { InvalidArgumentError } from 'commander';

export function path(text: string): string {
  if (text === '') throw new InvalidArgumentError('It is empty.');
  return text;
}

export function wholeNumber(text: string): number {
  if (/^(\d+|0x[\da-f]+)$/i.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError('Expected a whole number from 0 up.');
}

export function byteCount(text: string): number {
  const [, digits, unit] = /^(\d+)([kmg])(?:ib)?$/i.exec(text) ?? [];
  return unit ? Number(digits) * 1024 ** ' kmg'.indexOf(unit.toLowerCase()) : wholeNumber(text);
}
