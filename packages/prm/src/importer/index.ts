import { ArgumentError, checkKeys, type KeyTable, type Layout } from '@ibkit/codec';
import { Diagnostics } from './diagnostics.js';
import { MAX_HEADER_SIZE } from './limits.js';
import { measure } from './measure.js';
import { parse } from './parse.js';
import { preprocess } from './preprocess.js';
import type { Table } from './tables.js';
import { tabulate } from './tabulate.js';
import { toLayouts } from './to-layouts.js';
import { toTypeScript } from './to-typescript.js';

/** A C header of `pseudo_bit_t` or `mlx5_ifc` structs. */
export interface HeaderFile {
  /** Names it in errors and warnings. */
  readonly source: string;
  /** All of it. Files that it includes are not read. */
  readonly text: string;
}

const FILE_KEYS: KeyTable<HeaderFile> = { source: true, text: true };

function read(caller: string, file: HeaderFile): { tables: Table[]; warnings: string[] } {
  checkKeys(caller, file, FILE_KEYS);
  const { source, text } = file;
  if (typeof text !== 'string') throw new ArgumentError(`${caller}: "text" must be a string`);
  const diagnostics = new Diagnostics(source);
  if (text.length > MAX_HEADER_SIZE) {
    diagnostics.fail(1, `a header may have ${MAX_HEADER_SIZE / 2 ** 20} MiB at most`);
  }
  if (text.slice(0, 8).includes('\0')) {
    diagnostics.fail(1, 'it has NUL bytes, so it is no header');
  }
  const declarations = parse(preprocess(text, diagnostics), diagnostics);
  const tables = tabulate(measure(declarations, diagnostics), diagnostics);
  if (tables.length === 0) {
    const last = diagnostics.problems.at(-1);
    const cause = 'found no pseudo_bit_t or mlx5_ifc struct to import';
    const hint = 'a struct of u8 needs a name that ends in _bits, or widths in hexadecimal';
    diagnostics.fail(last?.line ?? 1, `${cause}; ${last?.cause ?? hint}`);
  }
  return { tables, warnings: diagnostics.warnings() };
}

/**
 * Makes a layout of each struct, under the header's own names. Each warning, as `source:line: cause`,
 * tells of something skipped, renamed or assumed. Throws a `HeaderError` if nothing can be read.
 */
export function importHeader(file: HeaderFile): { layouts: Layout[]; warnings: string[] } {
  const { tables, warnings } = read('importHeader', file);
  return { layouts: toLayouts(tables), warnings };
}

/** Writes a TypeScript module that exports the layouts that `importHeader` would make. */
export function headerToTypeScript(file: HeaderFile): { code: string; warnings: string[] } {
  const { tables, warnings } = read('headerToTypeScript', file);
  return { code: toTypeScript(tables), warnings };
}
