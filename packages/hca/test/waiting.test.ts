import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { rig } from './rig.ts';

async function promises(count) {
  for (let i = 0; i < count; i++) await Promise.resolve();
}

describe('a wait', () => {
  test('two tasks play ping-pong in virtual time, and no time passes between their turns', async () => {
    const { fabric, a, b } = rig();
    const times = [];
    async function play({ qp }, serves) {
      for (let turn = 0; turn < 3; turn++) {
        qp.postReceive({});
        if (serves) qp.postSend({ operation: 'send', signaled: false });
        await qp.receiveCq.next();
        times.push(fabric.clock.now);
        if (!serves) qp.postSend({ operation: 'send', signaled: false });
      }
    }
    fabric.clock.after(1e6, () => {});
    await Promise.all([play(a, true), play(b, false)]);
    const gaps = times.slice(1).map((time, i) => Math.round(time - times[i]));
    expect([times.length, new Set(gaps).size, gaps[0] < 100]).toEqual([6, 1, true]);
  });

  test('a wait that nothing can end says why', async () => {
    const { b } = rig();
    b.qp.postReceive({});
    await expect(b.qp.receiveCq.next()).rejects.toMatchObject({
      code: 'EDEADLK',
      message: expect.stringContaining('0x40 is in readyToSend with 0 send and 1 receive requests'),
    });
  });

  test('it names the host, an unsignaled send, and a peer that has failed or gone', async () => {
    const { fabric, a, b, post } = rig();
    post('write', 8, { signaled: false });
    fabric.clock.run();
    b.qp.modify({ state: 'error' });
    await expect(a.qp.sendCq.next()).rejects.toThrow(
      "a's queue pair 0x40 is in readyToSend with 0 send and 0 receive requests posted, besides 1 " +
        "unsignaled (no completion on success); its peer, b's queue pair 0x40, is in error",
    );
    b.qp.destroy();
    await expect(a.qp.sendCq.next()).rejects.toThrow("b's queue pair 0x40, does not exist");
  });

  test('a wait on endless RNR retries times out, and can be taken up again', async () => {
    const { fabric, a, b, post } = rig({ connection: { rnrRetryCount: 7 } });
    post('send', 0);
    await expect(a.qp.sendCq.next(1e8)).rejects.toMatchObject({ code: 'ETIMEDOUT' });
    expect([fabric.clock.now, a.adapter.counters.rnrNaks]).toEqual([1e8, Math.ceil(100 / 0.64)]);
    b.qp.postReceive({});
    expect((await a.qp.sendCq.next()).status).toBe('success');
  });

  test("a listener's exception reaches the task that waits", async () => {
    const { fabric, a } = rig();
    fabric.clock.after(5, () => JSON.parse('{'));
    await expect(a.qp.sendCq.next()).rejects.toThrow(SyntaxError);
  });

  test('on a queue that is destroyed ends with ENOENT', async () => {
    const { qp } = rig().a;
    const waiting = qp.sendCq.next(Infinity);
    await nextTurn();
    qp.destroy();
    await expect(waiting).rejects.toMatchObject({ code: 'ENOENT' });
  });
});

describe('a task that awaits something else first', () => {
  test.for([
    ['60 promises', () => promises(60)],
    ['100,000 promises', () => promises(100_000)],
    ['a turn of the event loop', nextTurn],
    ['a timer', () => sleep(100)],
    ['a file', () => readFile(import.meta.filename)],
  ])('is not taken for a deadlock: %s', async ([, delay]) => {
    const { b, post } = rig();
    for (let round = 0; round < 2; round++) {
      b.qp.postReceive({ local: b.region });
      const sending = delay().then(() => post('send', 5));
      const [received] = await Promise.all([b.qp.receiveCq.next(), sending]);
      expect(received).toMatchObject({ status: 'success', length: 5 });
    }
  });

  test('loses no virtual time to any number of promises', async () => {
    const { a, b, post } = rig({ connection: { rnrRetryCount: 0 } });
    post('send', 0);
    const receiving = promises(5000).then(() => b.qp.postReceive({}));
    const [{ status }] = await Promise.all([a.qp.sendCq.next(), receiving]);
    expect(status).toBe('success');
  });

  test('gets its turn while the fabric retries for ever', async () => {
    const { a, b, post } = rig({ connection: { rnrRetryCount: 7 }, tapped: false });
    post('send', 0);
    setTimeout(() => b.qp.postReceive({}), 1);
    expect((await a.qp.sendCq.next(Infinity)).status).toBe('success');
  });
});

describe('a real deadlock is reported', () => {
  test('to each task, though a real timer repeats for ever', async () => {
    const timer = setInterval(() => {}, 10);
    onTestFinished(() => clearInterval(timer));
    const { a, b } = rig();
    const waits = Array.from({ length: 50 }, (_, i) => [a, b][i % 2].qp.receiveCq.next());
    const codes = await Promise.all(waits.map((wait) => wait.catch(({ code }) => code)));
    expect(codes).toEqual(Array(50).fill('EDEADLK'));
  }, 30_000);

  test('under fake timers', async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    await expect(rig().a.qp.sendCq.next()).rejects.toMatchObject({ code: 'EDEADLK' });
  }, 30_000);
});

describe('a server that waits with Infinity', () => {
  test('idles through the deadlock of another task, and then serves', async () => {
    const { fabric, a, b, post } = rig();
    const served = [];
    const serving = (async () => {
      while (served.length < 3) {
        b.qp.postReceive({ local: b.region });
        served.push((await b.qp.receiveCq.next(Infinity)).length);
      }
    })();
    await expect(a.qp.sendCq.next()).rejects.toMatchObject({ code: 'EDEADLK' });
    expect(fabric.clock.now).toBe(0);
    post('send', 1);
    await a.qp.sendCq.next();
    await sleep(5);
    post('send', 2);
    await vi.waitFor(() => expect(served).toEqual([1, 2]), { timeout: 20_000, interval: 5 });
    await sleep(5);
    fabric.clock.after(1000, () => post('send', 3));
    await serving;
    expect(served).toEqual([1, 2, 3]);
  }, 30_000);

  test.for([
    ['Node', ''],
    ['a runtime with no process object', 'delete globalThis.process;'],
  ])('lets the program end, in %s', { timeout: 60_000 }, ([, prelude]) => {
    const program = `
      const { log } = console; log('start'); void MessageChannel; ${prelude}
      const { Fabric, fatTree } = await import('@ibkit/fabric');
      const { Adapter, connect } = await import('@ibkit/hca');
      const fabric = new Fabric(fatTree(4, 2));
      const adapter = new Adapter(fabric.findNode('host-0'));
      adapter.port.lid = 1;
      const [client, server] = [0, 1].map(() => adapter.createProtectionDomain().createQueuePair());
      connect(client, server);
      (async () => {
        for (;;) {
          server.postReceive({});
          log((await server.receiveCq.next(Infinity)).immediate);
        }
      })();
      const send = (immediate) => client.postSend({ operation: 'send', immediate });
      setTimeout(() => send(1), 1);
      setTimeout(() => ${prelude ? 'send(2)' : 'fabric.clock.after(5, () => send(2))'}, 50);`;
    const output = execFileSync(process.execPath, ['--input-type=module', '-e', program], {
      cwd: import.meta.dirname,
      env: { ...process.env, FORCE_COLOR: '0' },
      timeout: 50_000,
    });
    expect(String(output)).toBe('start\n1\n2\n');
  });
});
