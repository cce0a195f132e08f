// Has the C libraries of the InfiniBand tools read fields out of buffers.
import { execFileSync } from 'node:child_process';
import { hasCompiler } from './gcc.ts';
import { scratchPath } from './scratch.ts';

export const hasLibibmad = (): boolean => hasCompiler('infiniband/mad.h', 'libibmad-dev');
export const hasOpensmHeaders = (): boolean =>
  hasCompiler('infiniband/complib/cl_types_osd.h', 'libopensm-dev');

const BUFFER_SIZE = 256;

/** The name of every field that libibmad has, without `IB_` and `_F`. */
export function libibmadFields(): string[] {
  const input = '#include <infiniband/mad.h>';
  const header = execFileSync('gcc', ['-E', '-xc', '-'], { input, encoding: 'utf8' });
  const names = [...header.matchAll(/\bIB_(\w+)_F\b/g)].map(([, name]) => name);
  return [...new Set(names)].filter((name) => !/_(FIRST|LAST)$/.test(name));
}

/** C statements that each print one number from the buffer `b`, by `number` or `octets`. */
export interface Reading {
  statements: string[];
  buffers: Uint8Array[];
}

const LIBRARIES = {
  libibmad: { header: 'infiniband/mad.h', flags: ['-libmad'] },
  opensm: { header: 'iba/ib_types.h', flags: ['-I/usr/include/infiniband'] },
};

const HELPERS = `
  #include <stdio.h>
  #include <string.h>
  static _Alignas(8) uint8_t b[${BUFFER_SIZE}], array[${BUFFER_SIZE}];
  static void number(unsigned long long value) { printf("0x%llx\\n", value); }
  static void octets(const void *from, size_t length) {
    printf("0x");
    for (size_t i = 0; i < length; i++) printf("%02x", ((const uint8_t *)from)[i]);
    puts("");
  }`;

/** For each reading, for each of its buffers, what each statement printed. */
export function readInC(library: keyof typeof LIBRARIES, readings: Reading[]): bigint[][][] {
  const { header, flags } = LIBRARIES[library];
  const loops = readings.map(
    ({ statements, buffers }) => `
      for (int i = 0; i < ${buffers.length} && fread(b, sizeof b, 1, stdin); i++) {
        ${statements.map((statement) => `{ ${statement}; }`).join('\n')}
      }`,
  );
  const source = `#include <${header}>\n${HELPERS}\nint main(void) { ${loops.join('')} }`;
  const program = scratchPath('oracle');
  execFileSync('gcc', ['-w', '-xc', '-', '-o', program, ...flags], { input: source });
  const input = Buffer.concat(
    readings.flatMap(({ buffers }) => buffers.map((bytes) => Buffer.concat([bytes], BUFFER_SIZE))),
  );
  const lines = execFileSync(program, { input, encoding: 'utf8', maxBuffer: 2 ** 28 }).split('\n');
  let next = 0;
  return readings.map(({ statements, buffers }) =>
    buffers.map(() => statements.map(() => BigInt(lines[next++]))),
  );
}

/** A statement that prints one of libibmad's fields, through the call meant for its width. */
export function madGet(name: string, bits: number): string {
  if (bits <= 32) return `number(mad_get_field(b, 0, IB_${name}_F))`;
  if (bits === 64) return `number(mad_get_field64(b, 0, IB_${name}_F))`;
  return `memset(array, 0, sizeof array); mad_get_array(b, 0, IB_${name}_F, array); octets(array, ${bits / 8})`;
}
