import { arbel, hermon, mlx5 } from '@ibkit/prm';
import { expect, test } from 'vitest';
import { hex } from '#oracle';

// Each row is the first dword of an EQE and its data, laid out by hand from Linux's drivers.

// biome-ignore format: a table
test.for([
  ['00000000', '00000083', { type: 'completion', data: { cqn: 0x83 } }],
  ['00110000', '00350406', { type: 'accessError', data: { qpn: 0x350406 } }],
  ['00040000', '00000083 00000000 00000001', { type: 'cqError', data: { cqn: 0x83, syndrome: 1 } }],
  ['00090004', '00000000 00000000 20000000', { type: 'portChange', subtype: 4, data: { port: 2 } }],
  ['000a0000', '00000107 00000000 00000003 00000001 00000002', { type: 'command', data: { token: 0x107, status: 3, output: 0x100000002n } }],
])('an Arbel or Hermon EQE that starts with %s', ([first, data, expected]) => {
  const bytes = new Uint8Array(32);
  bytes.set(hex(first + data));
  bytes[31] = 0x80;
  expect(arbel.Eqe.decode(bytes)).toMatchObject({ ...expected, owner: 1 });
  expect(hermon.Eqe.decode(bytes)).toMatchObject({ ...expected, owner: 1 });
});

// biome-ignore format: a table
test.for([
  ['00000000', `${'00'.repeat(24)} 00000817`, { type: 'completion', data: { cqn: 0x817 } }],
  ['00050000', `${'00'.repeat(20)} 02000000 00001dbb`, { type: 'qpFatal', data: { queueType: 2, qpn: 0x1dbb } }],
  ['00090001', '00000000 00000000 10000000', { type: 'portChange', subtype: 1, data: { port: 1 } }],
  ['000b0000', '00000003 fffffffe', { type: 'pageRequest', data: { functionId: 3, pageCount: -2 } }],
  ['00160000', '00010003 00000600', { type: 'portModule', data: { module: 1, status: 3, errorType: 6 } }],
  ['007f0000', '', { type: 0x7f, data: new Uint8Array(28) }],
])('an mlx5 EQE that starts with %s', ([first, data, expected]) => {
  const bytes = new Uint8Array(64);
  bytes.set(hex(first));
  bytes.set(hex(data), 32);
  bytes[63] = 1;
  expect(mlx5.Eqe.decode(bytes)).toMatchObject({ ...expected, owner: 1 });
});
