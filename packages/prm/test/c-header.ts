import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { compileAndRun } from '#oracle';
import { asInteger, namedFields, randomBuffers } from './fields.ts';

const BUFFER_SIZE = 256;

/** `$member` in an expression is that member of the struct `s`, read as big-endian. */
const PRELUDE = `
  #include <stdio.h>
  typedef unsigned __int128 wide;
  static wide big_endian(const void *at, size_t size) {
    wide value = 0;
    for (size_t i = 0; i < size; i++) value = value << 8 | ((const unsigned char *)at)[i];
    return value;
  }
  static void show(wide v) { printf("0x%lx%016lx ", (unsigned long)(v >> 64), (unsigned long)v); }
  #define HAS(value, mask) (((value) & (unsigned)(mask)) != 0)`;

/** Each case is a C type and expressions. The result is indexed by buffer, case and expression. */
function evaluate(header, cases, buffers) {
  const blocks = cases.map(([type, expressions]) => {
    const shows = expressions.map((expression) => `show(${expression});`).join('');
    const code = shows.replace(/\$([\w.]+(\[\w+\])?)/g, 'big_endian(&s->$1, sizeof s->$1)');
    return `{ ${type} *s = (void *)buffer; ${code} }`;
  });
  const source = `#include <${header}>\n${PRELUDE}
    int main(void) {
      wide buffer[${BUFFER_SIZE / 16}];
      while (fread(buffer, sizeof buffer, 1, stdin)) { ${blocks.join('\n')} }
    }`;
  const values = compileAndRun(source, Buffer.concat(buffers)).trim().split(' ').map(BigInt);
  return buffers.map(() => cases.map(([, expressions]) => values.splice(0, expressions.length)));
}

/** Every field of a layout and of those nested in it, by path, with a function that reads it. */
function leaves(layout, prefix = '', at = 0) {
  return namedFields(layout).flatMap(({ name, field, offset }) =>
    field.kind === 'struct'
      ? leaves(field, `${prefix}${name}.`, at + offset / 8)
      : [[prefix + name, (bytes) => asInteger(layout.get[name](bytes, at), field)]],
  );
}

/**
 * Each entry has a `layout`, its C `type`, and an expression for each of its `fields`. Those that the
 * header does not have are named in `absent`. `size` is for where the type's size is not the layout's.
 */
export function expectSameFields(header, entries) {
  const buffers = randomBuffers(BUFFER_SIZE, 40);
  const cases = entries.map(({ type, fields, size = 'sizeof *s' }) => [
    type,
    [size, ...Object.values(fields)],
  ]);
  const theirs = evaluate(header, cases, buffers);
  entries.forEach(({ layout, fields, absent = [] }, entry) => {
    const readers = new Map(leaves(layout));
    const names = Object.keys(fields);
    expect([...names, ...absent].sort(), layout.name).toEqual([...readers.keys()].sort());
    buffers.forEach((bytes, buffer) => {
      const [size, ...values] = theirs[buffer][entry];
      expect(BigInt(layout.size), layout.name).toBe(size);
      expect(
        names.map((name) => [name, readers.get(name)(bytes)]),
        layout.name,
      ).toEqual(names.map((name, i) => [name, values[i]]));
    });
  });
}

/** Each group is a prefix, our constants, and for each of their names the rest of its C name. */
export function expectSameConstants(header, groups) {
  const pairs = groups.flatMap(([prefix, ours, names]) =>
    Object.entries(names).map(([name, suffix]) => [prefix + suffix, BigInt(ours[name])]),
  );
  const names = pairs.map(([name]) => name);
  const [[theirs]] = evaluate(header, [['char', names]], [new Uint8Array(BUFFER_SIZE)]);
  expect(pairs).toEqual(names.map((name, i) => [name, theirs[i]]));
}

/** The header's structs, and members of structs, that no entry reads. */
export function unread(header, prefix, entries) {
  const input = `#include <${header}>`;
  const source = execFileSync('gcc', ['-E', '-P', '-xc', '-'], { input, encoding: 'utf8' });
  const structs = source.matchAll(new RegExp(`^(struct ${prefix}\\w+) \\{(.*?)^\\}`, 'gms'));
  return [...structs].flatMap(([, type, body]) => {
    const readers = entries.filter((entry) => entry.type === type);
    if (readers.length === 0) return [type];
    const expressions = readers.flatMap(({ fields }) => Object.values(fields));
    const read = new Set(expressions.join(' ').match(/\w+/g));
    return [...body.matchAll(/(\w+)(\[\w*\])?;/g)]
      .map(([, member]) => member)
      .filter((member) => !/^(reserved|rsvd)/.test(member) && !read.has(member))
      .map((member) => `${type}: ${member}`);
  });
}

export const OPCODES = {
  nop: 'NOP',
  sendWithInvalidate: 'SEND_INVAL',
  write: 'RDMA_WRITE',
  writeWithImmediate: 'RDMA_WRITE_IMM',
  send: 'SEND',
  sendWithImmediate: 'SEND_IMM',
  read: 'RDMA_READ',
  compareSwap: 'ATOMIC_CS',
  fetchAdd: 'ATOMIC_FA',
  fastRegister: 'FMR',
  localInvalidate: 'LOCAL_INVAL',
  configure: 'CONFIG_CMD',
};

export const SYNDROMES = {
  localLength: 'LOCAL_LENGTH_ERR',
  localQpOperation: 'LOCAL_QP_OP_ERR',
  localProtection: 'LOCAL_PROT_ERR',
  flushed: 'WR_FLUSH_ERR',
  memoryWindowBind: 'MW_BIND_ERR',
  badResponse: 'BAD_RESP_ERR',
  localAccess: 'LOCAL_ACCESS_ERR',
  remoteInvalidRequest: 'REMOTE_INVAL_REQ_ERR',
  remoteAccess: 'REMOTE_ACCESS_ERR',
  remoteOperation: 'REMOTE_OP_ERR',
  transportRetriesExceeded: 'TRANSPORT_RETRY_EXC_ERR',
  rnrRetriesExceeded: 'RNR_RETRY_EXC_ERR',
  remoteAborted: 'REMOTE_ABORTED_ERR',
};
