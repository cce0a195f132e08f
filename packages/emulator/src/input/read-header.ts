import { HeaderError, MAX_HEADER_SIZE } from '@ibkit/prm';
import { InputError } from './input-error.js';
import { readText } from './read-text.js';

/** Hands a C header's text to one of the importer's functions. */
export function readHeader<T>(
  path: string,
  importer: (file: { source: string; text: string }) => T,
): T {
  try {
    return importer(readText(path, 'a header', MAX_HEADER_SIZE));
  } catch (error) {
    throw error instanceof HeaderError ? new InputError(error.message, { cause: error }) : error;
  }
}
