import { InvalidArgumentError } from 'commander';
import { bytesOf, SIZE } from '../units.js';

export function path(text: string): string {
  if (text === '') throw new InvalidArgumentError('It is empty.');
  return text;
}

export function wholeNumber(text: string): number {
  if (/^(\d+|0x[\da-f]+)$/i.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError('Expected a whole number from 0 up.');
}

export function byteCount(text: string): number {
  return SIZE.test(text) ? bytesOf(text) : wholeNumber(text);
}

export function probability(text: string): number {
  if (/^[\d.]/.test(text) && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError('Expected a number from 0 to 1.');
}
