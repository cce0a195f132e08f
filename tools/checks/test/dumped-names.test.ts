import { LAYOUTS as MAD_LAYOUTS } from '@ibkit/mad';
import { LAYOUTS as PACKET_LAYOUTS } from '@ibkit/packet';
import { LAYOUTS as PRM_LAYOUTS } from '@ibkit/prm';
import { expect, test } from 'vitest';

const FIELDS = [...PACKET_LAYOUTS, ...MAD_LAYOUTS, ...PRM_LAYOUTS].flatMap((layout) =>
  layout.fields.map(({ name, field }) => ({ layout, name, field })),
);

test('each name that a dump shows encodes as its number, in every layout', () => {
  const named = FIELDS.filter(({ field }) => field.names);
  expect(named.length).toBeGreaterThan(100);
  for (const { layout, name, field } of named) {
    for (const [word, number] of Object.entries(field.names)) {
      expect(layout.encode({ [name]: word })).toEqual(layout.encode({ [name]: number }));
    }
  }
});

test("so do the names of a mask's bits, alone and together", () => {
  const masks = FIELDS.filter(({ field }) => field.parse);
  expect(masks.length).toBeGreaterThan(20);
  for (const { layout, name, field } of masks) {
    const alone = Array.from({ length: field.bits }, (_, bit) => 1n << BigInt(bit));
    for (const bits of [0n, ...alone, 3n, 6n, 2n ** BigInt(field.bits) - 1n]) {
      if (bits >> BigInt(field.bits)) continue;
      const value = field.bits > 32 ? bits : Number(bits);
      const words = field.format(value);
      expect(layout.encode({ [name]: words }), words).toEqual(layout.encode({ [name]: value }));
    }
    expect(() => layout.encode({ [name]: 'nonsense' })).toThrow('"nonsense"');
  }
});
