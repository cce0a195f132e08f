import { arbel, hermon, LAYOUTS, mlx5 } from '@ibkit/prm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { randomBuffers } from './fields.ts';

const opcode = fc.oneof(fc.constantFrom(...Object.values(mlx5.WqeOpcode)), fc.nat(255));
const oneOf = (...choices) => fc.constantFrom(undefined, ...choices);

/** Uniform bytes seldom get past the control segment, so most words here are meaningful ones. */
const word = fc.oneof(
  fc.constantFrom(0, 0x100, 0x400, 0x10000, 0x40000, 0x80000000, 0x81000000, 0xffffffff),
  fc.nat(80).map((length) => 0x80000000 + length),
  fc.nat(80),
  fc.noBias(fc.nat(0xffffffff)),
);
const likelyWqe = fc
  .tuple(opcode, fc.nat(63), fc.array(word, { maxLength: 100, size: 'max' }), fc.nat(3))
  .map(([first, ds, rest, cut]) => {
    const words = [first, ds, ...rest].map((value) => value.toString(16).padStart(8, '0'));
    return Buffer.from(words.join(''), 'hex').subarray(0, 4 * words.length - cut);
  });
const anyBytes = fc.oneof(
  { arbitrary: likelyWqe, weight: 4 },
  { arbitrary: fc.uint8Array({ maxLength: 300, size: 'max' }), weight: 1 },
);

const SPLITTERS = {
  'arbel send': [arbel.splitSendWqe, oneOf('uc', 'ud', 'rd', 'mlx'), opcode],
  'arbel receive': [arbel.splitReceiveWqe],
  'hermon send': [hermon.splitSendWqe, oneOf('uc', 'ud', 'xrc', 'ethernet', 'mlx')],
  'hermon receive': [hermon.splitReceiveWqe, oneOf('srq')],
  'mlx5 send': [mlx5.splitSendWqe, oneOf('rc', 'ud', 'xrc', 'dc', 'ethernet', 'ipoib')],
  'mlx5 receive': [mlx5.splitReceiveWqe, oneOf('srq', 'signed')],
};

test.for(Object.keys(SPLITTERS))('any bytes split as a %s WQE, within bounds', (name) => {
  const [split, ...options] = SPLITTERS[name];
  const property = fc.property(anyBytes, ...options, (bytes, ...chosen) => {
    const { segments, inlineData = [], size, problem } = split(bytes, ...chosen);
    // A ds of 0 is a problem, but its control segment is still shown.
    const limit = Math.min(bytes.length, Math.max(size, 16));
    let end = 0;
    for (const { layout, offset } of segments) {
      if (offset < end) return false;
      layout.decode(bytes, offset);
      end = offset + layout.size;
    }
    return (
      end <= limit &&
      inlineData.every(({ offset, length }) => length > 0 && offset + length <= limit) &&
      (problem !== undefined || segments.length > 0)
    );
  });
  fc.assert(property, { numRuns: name === 'mlx5 send' ? 4000 : 600 });
});

test('cutting a sound WQE short keeps its first segments, and says so', () => {
  const property = fc.property(likelyWqe, fc.nat(), (bytes, seed) => {
    for (const { splitSendWqe } of [hermon, mlx5]) {
      const whole = splitSendWqe(bytes, 'rc');
      if (whole.problem) continue;
      const { layout, offset } = whole.segments.at(-1);
      const cut = splitSendWqe(bytes.subarray(0, seed % (offset + layout.size)), 'rc');
      expect(cut.problem?.truncated).toBe(true);
      expect(cut.segments).toEqual(whole.segments.slice(0, cut.segments.length));
    }
  });
  fc.assert(property, { numRuns: 1500 });
});

test('every layout dumps any bytes, and encodes them back', () => {
  for (const layout of LAYOUTS) {
    for (const bytes of randomBuffers(layout.size, 5)) {
      expect(layout.dump(bytes)).toContain(layout.name);
      expect(layout.encode(layout.decode(bytes)), layout.name).toEqual(bytes);
    }
  }
});

test('LAYOUTS has each layout, nested ones too, under one name and one label', () => {
  const names = LAYOUTS.flatMap(({ name, label }) => (label ? [name, label] : [name]));
  expect(names.filter((name, i) => names.indexOf(name) !== i)).toEqual([]);
  const nested = LAYOUTS.flatMap(({ fields }) => fields)
    .flatMap(({ field }) => [field, ...Object.values(field.cases ?? {})])
    .filter(({ kind }) => kind === 'struct');
  expect(nested.map(({ name }) => name).filter((name) => !names.includes(name))).toEqual([]);
  expect(names).toContain('arbelprm_completion_with_error');
  expect(names).toContain('shomronprm_wqe_segment_ctrl_send');
});
