import { readFileSync } from 'node:fs';
import { arbel, hermon, mlx5 } from '@ibkit/prm';
import { describe, expect, test } from 'vitest';
import { hex, sharedPath } from '#oracle';

const zeros = (count) => '00'.repeat(count);
const POINTER = '00001000 00000b0b 00007f00 12340000';
const END_OF_LIST = '00000000 00000100 00000000 00000000';
const REMOTE = '00007f00 56780000 0000c0de 00000000';
const OPERANDS = '00000000 00000002 00000000 00000001';

/** Segments as `name@offset`, then inline bytes as `offset+length`. */
function outline({ segments, inlineData = [], problem }) {
  expect(problem).toBeUndefined();
  return [
    ...segments.map(({ name, offset }) => `${name}@${offset}`),
    ...inlineData.map(({ offset, length }) => `${offset}+${length}`),
  ].join(' ');
}

function values(bytes, { segments }) {
  return segments.map(({ layout, offset }) => layout.decode(bytes, offset));
}

describe('mlx5', () => {
  const control = (opcode, ds, modifier = '00') =>
    `${modifier}0007${opcode} 0004d2${ds} 00000008 00000000`;
  const SHORT_VECTOR = '11111111 00000000 00000042 00000005';
  const VECTOR = `80010000 00000000 80000001 00000005 ${zeros(32)}`;
  const umr = (flags, size) => `${flags}000000 ${size}0000 00000000 20002041 ${zeros(32)}`;
  const key = (access) => `0000${access}00 ffffff2a ${zeros(56)}`;

  // biome-ignore format: a table
  test.for([
    ['a send with two pointers', control('0a', '03') + POINTER + POINTER, 'control@0 data@16 data@32'],
    ['an empty send, and stale bytes after it', control('0a', '01') + POINTER, 'control@0'],
    ['an inline send', `${control('0a', '03')} 8000000d ${zeros(28)}`, 'control@0 inline@16 20+13'],
    ['an inline send of zeros that looks like UD', `${control('0a', '04')} 8000002c 00000000 80000000 ${zeros(36)}`, 'control@0 inline@16 20+44'],
    ['a write', control('08', '03') + REMOTE + POINTER, 'control@0 remoteAddress@16 data@32'],
    ['a compare and swap', control('11', '04') + REMOTE + OPERANDS + POINTER, 'control@0 remoteAddress@16 atomic@32 data@48'],
    ['a masked one', control('14', '05', '09') + REMOTE + OPERANDS + OPERANDS + POINTER, 'control@0 remoteAddress@16 maskedAtomic@32 data@64'],
    ['a NOP that pads the ring', control('00', '04') + zeros(48), 'control@0'],
    ['a UD send', control('0a', '05') + VECTOR + POINTER, 'control@0 datagram@16 data@64'],
    ['an IPoIB send', control('0a', '07') + VECTOR + zeros(32) + POINTER, 'control@0 datagram@16 ethernet@80 data@96'],
    ['an Ethernet send with 18 bytes of headers', `${control('0a', '04')} 00000000 c0000000 00000000 0012ffff ${zeros(16)} ${POINTER}`, 'control@0 ethernet@16 data@48 30+18'],
    ['one that inserts a VLAN tag', `${control('0a', '03')} 00000000 c0000000 00000000 80010064 ${POINTER}`, 'control@0 ethernet@16 data@32'],
    ['a large send with 54', `${control('0e', '07')} 00000000 c00005a8 00000000 0036ffff ${zeros(64)} ${POINTER}`, 'control@0 ethernet@16 data@96 30+54'],
    ['a local invalidation', control('25', '08') + umr('98', '0000') + key('00'), 'control@0 umrControl@16 memoryKey@64'],
    ['a window bind', control('25', '0c') + umr('b0', '0004') + key('30') + POINTER + zeros(48), 'control@0 umrControl@16 memoryKey@64 translation@128 translation@144 translation@160 translation@176'],
    ['a registration of two pages', control('25', '09') + umr('a0', '0001') + key('8d') + OPERANDS, 'control@0 umrControl@16 memoryKey@64 translation@128 translation@136'],
    ['one with the pages elsewhere', control('25', '09') + umr('20', '0010') + key('8d') + POINTER, 'control@0 umrControl@16 memoryKey@64 data@128'],
    ['an interleaved key with a signature', `${control('25', '10') + umr('a0', '0004') + key('8e')} 00000208 00000400 00000008 00000002 ${zeros(48)} 80 ${zeros(63)}`, 'control@0 umrControl@16 memoryKey@64 repeatBlock@128 translation@144 translation@160 translation@176 bsf@192'],
    ['a PSV update', control('20', '02') + zeros(16), 'control@0 setPsv@16'],
    ['a tag matching entry', control('28', '04') + zeros(32) + POINTER, 'control@0 tagMatching@16 data@48'],
    ['a DMA copy', control('2f', '04', '01') + zeros(16) + POINTER + POINTER, 'control@0 mmo@16 data@32 data@48'],
    ['a header rewrite', control('2c', '08', '01') + zeros(112), 'control@0 flowUpdate@16 64+64'],
    ['an XRC read', `${control('10', '04')} 00000077 ${zeros(12)} ${REMOTE + POINTER}`, 'control@0 xrc@16 remoteAddress@32 data@48', 'xrc'],
    ['a DC write', control('08', '04') + SHORT_VECTOR + REMOTE + POINTER, 'control@0 datagram@16 remoteAddress@32 data@48', 'dc'],
  ])('splits %s', ([, digits, expected, transport]) => {
    expect(outline(mlx5.splitSendWqe(hex(digits), transport))).toBe(expected);
  });

  test('decodes each segment by its own layout', () => {
    const bytes = hex(control('11', '04') + REMOTE + OPERANDS + POINTER);
    expect(values(bytes, mlx5.splitSendWqe(bytes))).toMatchObject([
      { opcode: 0x11, wqeIndex: 7, qpn: 1234, ds: 4, ce: 2 },
      { address: 0x7f0056780000n, rkey: 0xc0de },
      { swapOrAdd: 2n, compare: 1n },
      { byteCount: 4096, lkey: 0xb0b, address: 0x7f0012340000n },
    ]);
  });

  // biome-ignore format: a table
  test.for([
    ['', 0, true, 'the control segment ends at byte 16, but there are only 0'],
    [control('08', '03') + REMOTE, 32, true, 'the data segment ends at byte 48, but there are only 32'],
    [control('0a', '00'), 0, false, 'ds is 0, but the control segment alone counts as 1'],
    [control('11', '02') + REMOTE + OPERANDS, 32, false, 'the atomic segment ends at byte 48, but ds makes the WQE 32 bytes'],
    [`${control('0a', '02')} 8000000d ${zeros(28)}`, 20, false, 'the inline data ends at byte 33, but ds makes the WQE 32 bytes'],
    [control('77', '02') + POINTER, 16, false, 'the segments of opcode 0x77 are not known'],
    [control('25', '02', '01') + POINTER, 16, false, 'the segments of opcode 0x25 with modifier 1 are not known'],
  ])('reports problem %#: $3', ([digits, offset, truncated, message]) => {
    expect(mlx5.splitSendWqe(hex(digits)).problem).toEqual({ offset, truncated, message });
  });

  test('splits receive WQEs up to the end of the list', () => {
    const split = (digits, queue) => outline(mlx5.splitReceiveWqe(hex(digits), queue));
    expect(split(POINTER + END_OF_LIST + POINTER)).toBe('data@0 data@16');
    expect(split(`00000009 ${zeros(12)} ${POINTER}`, 'srq')).toBe('next@0 data@16');
    expect(split(zeros(16) + POINTER, 'signed')).toBe('signature@0 data@16');
  });

  const path = sharedPath('data/dumps/mlx5-ethernet-cqe-and-wqe-dump.txt');
  test.skipIf(!path)('splits the Ethernet send that a kernel dumped', () => {
    const dump = readFileSync(path, 'utf8').split('WQE DUMP')[1];
    const bytes = hex(dump.match(/(?<=0: )[\da-f ]{47}/g).join(''));
    const wqe = mlx5.splitSendWqe(bytes);
    expect([outline(wqe), wqe.size]).toEqual(['control@0 ethernet@16 data@32', 48]);
    expect(values(bytes, wqe)).toMatchObject([
      { opcode: 10, wqeIndex: 15, qpn: 7611, ds: 3 },
      { inlineHeaderSize: 0 },
      { byteCount: 43, lkey: 0x80000, address: 0x59ee30800n },
    ]);
  });
});

describe('hermon', () => {
  const control = (opcode, ds) => `800000${opcode} 000000${ds} 0000000c 00000000`;

  // biome-ignore format: a table
  test.for([
    ['a fenced read', control('10', '43') + REMOTE + POINTER, 'control@0 remoteAddress@16 data@32'],
    ['a fetch and add', control('12', '04') + REMOTE + OPERANDS + POINTER, 'control@0 remoteAddress@16 atomic@32 data@48'],
    ['inline data that breaks at byte 64', `${control('0a', '06')} 8000002c ${zeros(44)} 80000010 ${zeros(28)}`, 'control@0 inline@16 inline@64 20+44 68+16'],
    ['a window bind', control('18', '03') + zeros(32), 'control@0 bind@16'],
    ['a fast registration', control('19', '04') + zeros(48), 'control@0 fastRegistration@16'],
    ['a local invalidation', control('1b', '03') + zeros(32), 'control@0 localInvalidate@16'],
    ['a NOP that pads the ring', control('00', '04') + zeros(48), 'control@0'],
    ['a UD send', control('0a', '05') + zeros(48) + POINTER, 'control@0 datagram@16 data@64', 'ud'],
    ['a large UD send', `${control('0e', '08') + zeros(48)} 07d0002c ${zeros(44)} ${POINTER}`, 'control@0 datagram@16 lso@64 data@112 68+44', 'ud'],
    ['a MAD with its headers and ICRC', `${control('0a', '05')} 8000001c ${zeros(28)} ${POINTER} 80000004 ${zeros(12)}`, 'control@0 inline@16 data@48 inline@64 20+28 68+4', 'mlx'],
  ])('splits %s', ([, digits, expected, transport]) => {
    expect(outline(hermon.splitSendWqe(hex(digits), transport))).toBe(expected);
  });

  test('reads the control segment of the MLX transport', () => {
    const bytes = hex('8000000a 00000001 0003000c ffff0000');
    expect(values(bytes, hermon.splitSendWqe(bytes, 'mlx'))).toMatchObject([
      { vl15: true, permissiveSlid: true, dlid: 0xffff },
    ]);
  });

  test('splits a WQE of a shared receive queue', () => {
    const bytes = hex(`00000009 ${zeros(12)} ${POINTER + END_OF_LIST + END_OF_LIST}`);
    expect(outline(hermon.splitReceiveWqe(bytes, 'srq'))).toBe('next@0 data@16 data@32');
  });
});

describe('arbel', () => {
  const CONTROL = '000008c8 00000083 00000009 00000000';

  // biome-ignore format: a table
  test.for([
    ['a send', CONTROL + POINTER, 'control@0 data@16'],
    ['an inline write', `${CONTROL + REMOTE} 80000004 ${zeros(12)}`, 'control@0 remoteAddress@16 inline@32 36+4', 'uc', 0x08],
    ['a UD send', CONTROL + zeros(48) + POINTER, 'control@0 datagram@16 data@64', 'ud'],
    ['an RD compare and swap', CONTROL + zeros(16) + REMOTE + OPERANDS + POINTER, 'control@0 rd@16 remoteAddress@32 atomic@48 data@64', 'rd', 0x11],
    ['a window bind', CONTROL + zeros(32), 'control@0 bind@16', 'rc', 0x18],
  ])('splits %s', ([, digits, expected, transport, opcode]) => {
    expect(outline(arbel.splitSendWqe(hex(digits), transport, opcode))).toBe(expected);
  });

  test('reads what a control segment says of the next WQE', () => {
    const bytes = hex(CONTROL);
    expect(values(bytes, arbel.splitSendWqe(bytes))).toMatchObject([
      { next: { nextOpcode: 8, nextAddress: 0x8c0 >> 6, nextDs: 3 }, flags: { signaled: true } },
    ]);
  });

  test('splits a receive WQE', () => {
    const bytes = hex(`00000040 00000003 ${zeros(8)} ${POINTER + END_OF_LIST + zeros(16)}`);
    expect(outline(arbel.splitReceiveWqe(bytes))).toBe('control@0 data@16 data@32');
  });
});
