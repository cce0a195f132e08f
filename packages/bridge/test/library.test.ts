import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Bridge, BridgeError, buildLibrary } from '@ibkit/bridge';
import { Fabric, fatTree } from '@ibkit/fabric';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hasVerbsPrograms, scratchPath } from '#oracle';

const DAMAGES = {
  empty: () => Buffer.alloc(0),
  'cut short': (bytes) => bytes.subarray(0, -100),
  'zeroed in its middle': (bytes) => Buffer.from(bytes).fill(0, 8192, 16384),
};

describe.skipIf(!hasVerbsPrograms())('a damaged library', () => {
  async function damaged(how) {
    const whole = await buildLibrary();
    const cache = join(scratchPath(), 'cache');
    mkdirSync(cache);
    const library = join(cache, basename(whole));
    writeFileSync(library, DAMAGES[how](readFileSync(whole)));
    return { cache, library };
  }

  test.for(Object.keys(DAMAGES))('that is %s is never used', async (how) => {
    const { cache, library } = await damaged(how);
    await expect(Bridge.open(new Fabric(fatTree(4, 2)), { library })).rejects.toThrow(
      `${library} is missing, damaged, or not from buildLibrary`,
    );
    vi.stubEnv('CC', 'no-cc');
    onTestFinished(() => void vi.unstubAllEnvs());
    await expect(buildLibrary({ cache })).rejects.toThrow('needs a C compiler');
  });

  test('is built again', { timeout: 240_000 }, async () => {
    const { cache, library } = await damaged('cut short');
    expect(await buildLibrary({ cache })).toBe(library);
    (await Bridge.open(new Fabric(fatTree(4, 2)), { library })).close();
  });
});

test('an unknown option is refused, with the nearest right one', async () => {
  await expect(buildLibrary({ cacheDir: scratchPath() })).rejects.toEqual(
    new BridgeError('buildLibrary: there is no key "cacheDir"; the nearest is "cache"'),
  );
  await expect(Bridge.open(new Fabric(fatTree(4, 2)), { adapter: [] })).rejects.toEqual(
    new BridgeError('Bridge.open: there is no key "adapter"; the nearest is "adapters"'),
  );
});
