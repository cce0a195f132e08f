import type { Adapter, QueuePair } from '@ibkit/hca';
import { expectTypeOf, test } from 'vitest';

test("a domain's adapter serves wherever an Adapter is asked for", () => {
  expectTypeOf<QueuePair['domain']['adapter']>().toExtend<Adapter>();
});
