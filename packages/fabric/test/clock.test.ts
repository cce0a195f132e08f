import { Clock, Random } from '@ibkit/fabric';
import fc from 'fast-check';
import { expect, test } from 'vitest';

test('events run by time, and ties in the order they were scheduled', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(20), { maxLength: 600, size: 'max' }), (delays) => {
      const clock = new Clock();
      const ran = [];
      for (const [i, delay] of delays.entries()) clock.after(delay, () => ran.push([clock.now, i]));
      expect(clock.run()).toBe(true);
      expect(ran).toEqual(delays.map((delay, i) => [delay, i]).sort((a, b) => a[0] - b[0]));
    }),
  );
});

test('a timer expires at its last deadline, and a stopped one takes no time', () => {
  const lastDeadlines = fc.array(
    fc.array(fc.option(fc.nat(1000)), { minLength: 1, maxLength: 4 }),
    {
      maxLength: 2500,
      size: 'max',
    },
  );
  fc.assert(
    fc.property(lastDeadlines, (histories) => {
      const clock = new Clock();
      const expired = histories.map(() => []);
      for (const [i, history] of histories.entries()) {
        const timer = clock.timer(() => expired[i].push(clock.now));
        for (const delay of history) delay === null ? timer.stop() : timer.start(delay);
      }
      clock.run();
      expect(expired).toEqual(
        histories.map((history) => history.slice(-1).filter((last) => last !== null)),
      );
      expect(clock.now).toBe(Math.max(0, ...expired.flat()));
    }),
    { numRuns: 20 },
  );
});

test('a run can be bounded by time or by events', () => {
  const clock = new Clock();
  const tick = () => clock.after(10, tick);
  tick();
  expect([clock.run({ forNs: 35 }), clock.now]).toEqual([false, 35]);
  expect([clock.run({ maxEvents: 2 }), clock.now]).toEqual([false, 50]);
  expect(() => clock.after(-1, tick)).toThrow('a delay cannot be -1 ns');
});

test('each seed has its own numbers, spread evenly', () => {
  const draw = (seed) => {
    const random = new Random(seed);
    return Array.from({ length: 8000 }, () => random.below(8));
  };
  expect(draw(1)).toEqual(draw(1));
  expect(new Set([0, 1, 2 ** 32, 2 ** 32 + 1].map((seed) => draw(seed).join())).size).toBe(4);
  for (let value = 0; value < 8; value++) {
    expect(Math.abs(draw(7).filter((drawn) => drawn === value).length - 1000)).toBeLessThan(120);
  }
});

test('a background timer expires as time passes, but never makes it pass', () => {
  const clock = new Clock();
  const ticks = [];
  const timer = clock.timer(() => ticks.push(clock.now) && timer.start(10), { background: true });
  timer.start(10);
  expect([clock.run(), clock.now, clock.nextEventNs]).toEqual([true, 0, 10]);
  clock.timer(() => {}).start(25);
  const calledOff = clock.timer(() => {});
  calledOff.start(1000);
  calledOff.stop();
  expect([clock.idle, clock.run(), clock.now, ticks]).toEqual([false, true, 25, [10, 20]]);
  expect([clock.run({ forNs: 20 }), clock.now, ticks]).toEqual([true, 45, [10, 20, 30, 40]]);
});

test('the next event is at the last deadline that a timer was given', () => {
  const clock = new Clock();
  const timer = clock.timer(() => {});
  for (const delayNs of [5, 70]) timer.start(delayNs);
  clock.after(90, () => {});
  expect(clock.nextEventNs).toBe(70);
  clock.run({ until: () => !timer.running });
  expect([clock.now, clock.nextEventNs]).toEqual([70, 90]);
  clock.run();
  expect(clock.nextEventNs).toBe(Infinity);
});

test('events in streams, in order or not, run as if all had been in one heap', () => {
  const step = fc.record({ stream: fc.nat(3), delay: fc.nat(3), runs: fc.nat(1) });
  fc.assert(
    fc.property(fc.array(step, { minLength: 600, maxLength: 900 }), (steps) => {
      const clock = new Clock();
      const [added, fired] = [[], []];
      const fire = (i) => fired.push([clock.now, i]);
      const streams = [clock.stream(fire), clock.stream(fire), clock.stream(fire)];
      for (const [i, { stream, delay, runs }] of steps.entries()) {
        // The first stream has a fixed delay, so its ring fills, wraps and grows.
        const time = clock.now + (stream === 0 ? 20 : delay);
        if (streams[stream]) streams[stream].add(time, i);
        else clock.at(time, () => fire(i));
        added.push([time, i]);
        clock.run({ maxEvents: runs });
      }
      clock.run();
      expect(fired).toEqual(added.sort(([a], [b]) => a - b));
    }),
    { numRuns: 10 },
  );
});
