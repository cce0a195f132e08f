import { readFileSync, writeFileSync } from 'node:fs';
import * as trainer from '@ibkit/trainer';
import { IGCBuffer as FileBuffer } from '@ibkit/trainer/node';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hex, scratchPath } from '#oracle';
import { bytesOf, data, EXPORTS, failure, handler, pair, send, set, values } from './rig.ts';

const { Bench, EErrtype, IGCBuffer, IGCError, IGCGenerator, IGCObject, IGCPacket, IGCVal } =
  trainer;

const FLAGS = ['Recording', 'IsGeneric'];
const ABSTRACT = ['IGCPacket', 'IGCMADAttribute'];
const WITH_PROPERTIES = Object.keys(trainer).filter(
  (name) => EXPORTS[name].prototype instanceof IGCObject && !ABSTRACT.includes(name),
);

function make(name) {
  if (name === 'IGCGenerator') return new IGCGenerator(Bench.facing('adapter'));
  return new EXPORTS[name](...(/IBAPacket|Attribute$/.test(name) ? [4] : []));
}

describe.for(WITH_PROPERTIES)('%s', (name) => {
  test('Print shows what Set changes and Default puts back', () => {
    const object = make(name);
    const [fresh, first] = [object.Print(), object.Names().find((each) => !FLAGS.includes(each))];
    const held = object.Get(first);
    const other = held instanceof Uint8Array ? hex('02') : Array.isArray(held) ? [2] : '2';
    for (const which of [first, undefined]) {
      object.Set(first, other);
      expect(`${object}`).toMatch(new RegExp(`^${name}\n(.*\n)?  ${first} +(0x|0)?2`));
      object.Default(which);
      expect(object.Print()).toBe(fresh);
    }
  });

  test('errors name a wrong property, and the object once it is deleted', () => {
    const object = make(name);
    for (const method of ['Get', 'Set', 'Default']) {
      expect(failure(() => object[method]('Colour', 1))).toBe(
        `E_PROPERTY: ${name} has no property "Colour"`,
      );
    }
    object.Delete();
    expect(failure(() => object.Print())).toBe(`E_DELETED: Print: this ${name} was deleted`);
  });
});

describe('errors', () => {
  test.for([
    ['lrh_dlid', 1, 'E_PROPERTY: IGCIBAPacket has no property "lrh_dlid"; did you mean LRH_DLID?'],
    ['constructor', 1, 'E_PROPERTY: IGCIBAPacket has no property "constructor"'],
    ['LRH_DLID', 65_536, 'E_RANGE: LRH_DLID: 65536 is out of range (0 to 65535)'],
    ['LRH_DLID', -1, 'E_RANGE: LRH_DLID: -1 is out of range (0 to 65535)'],
    ['LRH_DLID', 1.5, 'E_TYPE: LRH_DLID: expected a whole number, not 1.5'],
    [
      'LRH_DLID',
      '010',
      'E_TYPE: LRH_DLID: expected a whole number, not "010"; leave out the leading zero',
    ],
    ['LRH_DLID', '2.5', 'E_TYPE: LRH_DLID: expected a whole number, not "2.5"'],
    ['LRH_DLID', '1e5', 'E_RANGE: LRH_DLID: 100000 is out of range (0 to 65535)'],
    ['IGP_InsertError', 'EPB', 'E_TYPE: IGP_InsertError: "EPB" is neither a number nor a constant'],
    ['LRH_DLID', undefined, 'E_TYPE: LRH_DLID: expected a whole number, not undefined'],
    ['IGP_InsertError', 7, 'E_RANGE: IGP_InsertError: 7 is out of range (0 to 6)'],
    ['IGP_PayloadSize', 4097, 'E_RANGE: IGP_PayloadSize: 4097 is out of range (0 to 4096)'],
  ])('Set(%s, %s) says why not, and changes nothing', ([name, value, message]) => {
    const packet = data();
    expect(failure(() => packet.Set(name, value))).toBe(message);
    expect(values(packet)).toEqual(values(data()));
  });

  test('a deleted or wrong argument is named', () => {
    const { a, wire } = pair();
    const [packet, gone] = [data(), handler(Boolean, Boolean)];
    packet.DeletePacket();
    gone.Delete();
    expect(failure(() => a.PacketSend(packet))).toBe(
      'E_DELETED: packet: this IGCIBAPacket was deleted',
    );
    expect(failure(() => a.RegisterPacketHandler(gone))).toBe(
      'E_DELETED: handler: this Handler was deleted',
    );
    expect(failure(() => a.PacketSend(new IGCBuffer()))).toBe(
      'E_TYPE: packet: expected an IGCPacket, not an IGCBuffer',
    );
    expect(failure(() => a.Wait(-1))).toBe('E_RANGE: ns: expected nanoseconds from 0 up, not -1');
    expect(wire).toEqual([]);
  });

  test('any method, given anything, works or throws an IGCError', () => {
    const junk = fc.constantFrom(
      undefined,
      null,
      -1,
      0,
      1,
      2,
      0.5,
      NaN,
      99_999,
      3n,
      '',
      '1',
      'x',
      {},
      [],
      [1],
      hex('01'),
    );
    const makers = [
      () => pair().a,
      data,
      () => new trainer.IGCSMPPacket(),
      () => new IGCBuffer(hex('0102')),
      () => new IGCVal(1),
      () => new trainer.IGCPortInfo(),
    ];
    for (const maker of makers) {
      const methods = [];
      for (let type = maker(); type; type = Object.getPrototypeOf(type)) {
        methods.push(...Object.getOwnPropertyNames(type).filter((name) => /^[A-Z]/.test(name)));
      }
      for (const method of methods) {
        const object = maker();
        for (const args of fc.sample(fc.tuple(junk, junk, junk), 12))
          failure(() => object[method](...args));
      }
    }
  });

  test('an IGCError can be copied, cleared and printed, with no escapes for a terminal', () => {
    const error = new IGCError(EErrtype.E_RANGE, 'too \x1b[2J big');
    const copy = new IGCError(error);
    error.Clear();
    expect([error.Error(), `${error}`, copy.Error()]).toEqual([0, 'E_OK', EErrtype.E_RANGE]);
    expect(copy.Print()).toMatch(/^E_RANGE: too [ -~]+ big$/);
  });
});

test('an IGCVal is copied, assigned, converted, compared and sent', () => {
  const { a, wire } = pair();
  const value = new IGCVal('0x10');
  const copy = new IGCVal(value);
  value.Assign(2n ** 40n);
  send(a, data({ LRH_DLID: copy }));
  expect([wire[0].lrh.dlid, copy.ToInt(), value.ToBigInt()]).toEqual([16, 16, 2n ** 40n]);
  expect([copy.Equals(16n), copy.Equals(value), copy.Compare(value), copy.Compare(16)]).toEqual([
    true,
    false,
    -1,
    0,
  ]);
  expect([value.Print(), new IGCVal('\xff\0').ToBytes()]).toEqual(['0x10000000000', hex('ff00')]);
  expect(failure(() => value.ToInt())).toMatch('E_RANGE: IGCVal: 1099511627776 is out of range');
});

describe('IGCBuffer', () => {
  test('builds a header bit by bit, most significant first', () => {
    const buffer = new IGCBuffer();
    for (const [bits, value] of [
      [4, 3],
      [4, 0],
      [4, 9],
      [2, 0],
      [2, 2],
      [16, 0],
      [5, 0],
      [11, 6],
      [16, 1],
    ]) {
      buffer.Push(bits, value);
    }
    buffer.SetAt(16, 16, 0xbeef);
    expect(buffer.PeekData()).toEqual(
      bytesOf(data({ LRH_VL: 3, LRH_SL: 9, LRH_DLID: 0xbeef, LRH_SLID: 1 })).slice(0, 8),
    );
    expect([buffer.Pop(4), buffer.GetAt(4, 4), buffer.Size()]).toEqual([3n, 9n, 60]);
    expect(buffer.Print()).toBe('IGCBuffer of 60 bits 092beef000600010');
    expect(failure(() => buffer.GetAt(58, 3))).toBe(
      'E_RANGE: 3 bits at position 58: the buffer has 60',
    );
    expect(failure(() => buffer.Push(2, 4))).toBe('E_RANGE: value: 4 is out of range (0 to 3)');
    buffer.Clear();
    expect(buffer.Size()).toBe(0);
  });

  test('behaves as a string of bits does', () => {
    const step = fc.tuple(fc.nat(3), fc.nat(20), fc.uint8Array({ maxLength: 5 }));
    const bitsOf = (bytes) =>
      Array.from(bytes, (byte) => byte.toString(2).padStart(8, '0')).join('');
    fc.assert(
      fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (steps) => {
        const buffer = new IGCBuffer();
        let model = '';
        for (const [kind, count, bytes] of steps) {
          const bits = bitsOf(bytes).slice(0, kind === 0 ? count : undefined);
          const taken = model.slice(
            0,
            kind === 2 ? count : 8 * Math.min(count % 4, model.length >> 3),
          );
          if (kind === 0) buffer.Push(bits.length, BigInt(`0b0${bits}`));
          if (kind === 1) buffer.PushData(bytes);
          if (kind === 2) expect(buffer.Pop(taken.length)).toBe(BigInt(`0b0${taken}`));
          if (kind === 3) expect(bitsOf(buffer.PopData(taken.length / 8))).toBe(taken);
          model = kind < 2 ? model + bits : model.slice(taken.length);
        }
        expect(bitsOf(buffer.PeekData())).toBe(model + '0'.repeat(-model.length & 7));
      }),
    );
  });

  test('FillRandom is PRBS-15: each bit is the sum of those 14 and 15 before it', () => {
    const buffer = new IGCBuffer();
    buffer.FillRandom(301, 0x1234);
    const bits = [...(0x1234).toString(2).padStart(15, '0')].map(Number);
    while (bits.length < 316) bits.push(bits.at(-14) ^ bits.at(-15));
    expect(Array.from({ length: buffer.Size() }, (_, i) => Number(buffer.GetAt(i, 1)))).toEqual(
      bits.slice(15),
    );
  });

  test('saves a packet to a file, from which it can be sent again', () => {
    const { a, wire } = pair();
    const [path, out, back] = [
      scratchPath('paquet é.bin'),
      new FileBuffer(),
      new FileBuffer(hex('ff')),
    ];
    set(data(), { IGP_PayloadSize: 300, IGP_UsePRBS: 1 }).AppendBuffer(out);
    writeFileSync(path, 'an older file');
    out.WriteFile(path);
    back.ReadFile(path);
    send(a, IGCPacket.NewPacket(back));
    expect(wire[0].bytes).toEqual(new Uint8Array(readFileSync(path)));
    expect(wire[0].payload).toHaveLength(300);
    expect(failure(() => back.ReadFile(`${path}.x`))).toBe(
      `E_FILE: ${path}.x: no such file or directory`,
    );
    expect(failure(() => back.ReadFile('/dev/zero'))).toMatch('a buffer holds 32 MiB at most');
  });
});
