import {
  CompletionSyndrome,
  describeCompletionStatus,
  describeCompletionSyndrome,
  describeVendorSyndrome,
} from '@ibkit/prm';
import { expect, test } from 'vitest';
import { compileAndRun, hasCompiler } from '#oracle';

const hasHeaders = hasCompiler('infiniband/mlx5dv.h', 'libibverbs-dev');

function valuesInC(names) {
  const prints = names.map((name) => `printf("%d\\n", ${name});`).join('');
  const source = `#include <stdio.h>\n#include <infiniband/mlx5dv.h>\nint main() { ${prints} }`;
  return compileAndRun(source, new Uint8Array()).trim().split('\n').map(Number);
}

test.skipIf(!hasHeaders)('each status has the number that verbs.h gives its name', () => {
  const statuses = Array.from({ length: 23 }, (_, i) => i + 1);
  const names = statuses.map((status) => describeCompletionStatus(status).statusName);
  expect(valuesInC(names)).toEqual(statuses);
  expect(names.map((name) => describeCompletionStatus(name).status)).toEqual(statuses);
});

test.skipIf(!hasHeaders)('each syndrome of mlx5dv.h has the status that libmlx5 reports', () => {
  const statuses = {
    LOCAL_LENGTH: 'LOC_LEN',
    LOCAL_QP_OP: 'LOC_QP_OP',
    LOCAL_PROT: 'LOC_PROT',
    WR_FLUSH: 'WR_FLUSH',
    MW_BIND: 'MW_BIND',
    BAD_RESP: 'BAD_RESP',
    LOCAL_ACCESS: 'LOC_ACCESS',
    REMOTE_INVAL_REQ: 'REM_INV_REQ',
    REMOTE_ACCESS: 'REM_ACCESS',
    REMOTE_OP: 'REM_OP',
    TRANSPORT_RETRY_EXC: 'RETRY_EXC',
    RNR_RETRY_EXC: 'RNR_RETRY_EXC',
    REMOTE_ABORTED: 'REM_ABORT',
  };
  const syndromes = valuesInC(Object.keys(statuses).map((name) => `MLX5_CQE_SYNDROME_${name}_ERR`));
  expect(syndromes.map((syndrome) => describeCompletionSyndrome(syndrome).statusName)).toEqual(
    Object.values(statuses).map((name) => `IBV_WC_${name}_ERR`),
  );
});

test('every syndrome has a status and a cause of its own', () => {
  const all = Object.values(CompletionSyndrome).map(describeCompletionSyndrome);
  expect(all.map(({ status }) => status)).toEqual(Array.from({ length: 18 }, (_, i) => i + 1));
  expect(new Set(all.map(({ cause }) => cause)).size).toBe(18);
});

test('success and unknown codes have no description', () => {
  for (const status of [0, 24, 'constructor']) {
    expect(describeCompletionStatus(status)).toBeUndefined();
  }
  expect(describeCompletionSyndrome(0x07)).toBeUndefined();
});

test('a vendor syndrome is explained only beside the codes that its source had', () => {
  const explain = (syndrome, vendorSyndrome, hardwareSyndrome) =>
    describeVendorSyndrome({ syndrome, vendorSyndrome, hardwareSyndrome });
  expect(explain(0x04, 0x51)).toContain('ACS');
  expect(explain(0x15, 0x51)).toBeUndefined();
  expect(explain(0x06, 0x78, 0x0f)).toContain('more translation entries');
  expect(explain(0x06, 0x78, 0x08)).not.toContain('more translation entries');
});
