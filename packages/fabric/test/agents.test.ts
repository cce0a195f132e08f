import { activeRate, Fabric } from '@ibkit/fabric';
import {
  DirectedSmp,
  MAD_OFFSET,
  MadStatus,
  NodeDescription,
  NodeInfo,
  PortInfo,
  SwitchInfo,
} from '@ibkit/mad';
import { expect, test } from 'vitest';
import { ask, cabledPair, parse, star } from './helpers.ts';

test('a directed route is followed out and back, as in IBA 14.2.2', () => {
  const { fabric, a } = star();
  const onWire = [];
  fabric.tap((packet) => onWire.push(DirectedSmp.decode(packet, MAD_OFFSET)));
  const response = ask(a, [1, 3], 'nodeInfo');
  expect(onWire).toMatchObject([
    { returning: false, hopPointer: 1, hopCount: 2 },
    { returning: true, hopPointer: 2, hopCount: 2 },
  ]);
  expect([response.hopPointer, ...response.returnPath.slice(0, 4)]).toEqual([0, 0, 1, 1, 0]);
  expect(NodeInfo.decode(response.data)).toMatchObject({
    nodeType: 'adapter',
    nodeGuid: 0x100004n,
    portGuid: 0x100005n,
    localPortNum: 1,
  });
});

test.for([
  ['through an adapter', [1, 2, 1]],
  ['by a port with no cable', [1, 8]],
  ['by a port that does not exist', [1, 9]],
  ["by another than the sender's port", [2]],
])('a directed route %s gets no response', ([, path]) => {
  expect(ask(star().a, path, 'nodeInfo')).toBeUndefined();
});

test.for([
  ['badVersion', [1], 'nodeInfo', { classVersion: 2 }],
  ['unsupportedMethod', [1], 'nodeInfo', { method: 3 }],
  ['unsupportedAttribute', [1], 0x77, {}],
  ['unsupportedAttribute', [1, 2], 'switchInfo', {}],
  ['unsupportedAttribute', [1], 'nodeInfo', { data: new Uint8Array(1) }],
  ['invalidValue', [1], 'portInfo', { attributeModifier: 9 }],
  ['invalidValue', [1], 'linearForwardingTable', { attributeModifier: 768 }],
  ['invalidValue', [1], 'switchInfo', { data: SwitchInfo.encode({ linearFdbTop: 0xc000 }) }],
  ['invalidValue', [1, 2], 'portInfo', { data: PortInfo.encode({ lid: 0xc000 }) }],
])('status %s for %j %s', ([status, path, attribute, fields]) => {
  expect(ask(star().a, path, attribute, fields)).toMatchObject({
    returning: true,
    status: MadStatus[status],
  });
});

test('a port goes through its states in order, and a refused Set changes nothing', () => {
  const { a, b } = cabledPair();
  const set = (path, fields) => ask(a, path, 'portInfo', { data: PortInfo.encode(fields) }).status;
  expect([set([1], { portState: 'active', lid: 5 }), b.lid]).toEqual([MadStatus.invalidValue, 0]);
  expect([set([1], { portState: 'armed', lid: 5 }), b.lid, b.state]).toEqual([0, 5, 'armed']);
  expect(set([1], { portState: 'active' })).toBe(MadStatus.invalidValue);
  expect([set([], { portState: 'armed' }), set([1], { portState: 'active' }), b.state]).toEqual([
    0,
    0,
    'active',
  ]);
});

test('a switch remembers that a port changed, until that is cleared', () => {
  const { a, b } = star();
  const changed = (fields?) =>
    SwitchInfo.get.portStateChange(ask(a, [1], 'switchInfo', fields).data);
  expect([changed(), changed({ data: SwitchInfo.encode({ portStateChange: true }) })]).toEqual([
    true,
    false,
  ]);
  ask(a, [1], 'portInfo', {
    attributeModifier: 2,
    data: PortInfo.encode({ portPhysicalState: 'disabled' }),
  });
  expect([changed(), b.state]).toEqual([true, 'down']);
});

test.for([
  ['1xSDR', [1, 1, 0], 0, 0],
  ['12xQDR', [8, 4, 0], 0, 0],
  ['4xFDR', [2, 4, 1], 0x4000, 0],
  ['8xEDR', [4, 4, 2], 0x4000, 0],
  ['2xHDR', [16, 4, 4], 0xc000, 0x30],
  ['4xNDR', [2, 4, 8], 0xc000, 0x430],
  ['4xXDR', [2, 4, 8], 0xc000, 0x1c30],
])(
  'PortInfo shows %s with the codes and capabilities of ib_types.h',
  ([rate, codes, mask, mask2]) => {
    const info = PortInfo.decode(ask(cabledPair(rate).a, [1], 'portInfo').data);
    expect([info.linkWidthActive, info.linkSpeedActive, info.linkSpeedExtActive]).toEqual(codes);
    expect([info.capabilityMask & 0xc000, info.capabilityMask2]).toEqual([mask, mask2]);
    // libibnetdisc shifts these fields left by 5, and ibnetdiscover prints 32 as XDR.
    const newest = [
      info.linkSpeedExtActive2,
      info.linkSpeedExtSupported2,
      info.linkSpeedExtEnabled2,
    ];
    expect(newest.map((bits) => bits << 5)).toEqual(Array(3).fill(rate === '4xXDR' ? 32 : 0));
    expect(Object.values(activeRate(info)).join('x')).toBe(rate);
  },
);

test('a long description is cut at a whole character', () => {
  const fabric = new Fabric(
    parse(`Ca 1 "a" # "x${'é'.repeat(40)}"\n[1] "b"[1]\nCa 1 "b"\n[1] "a"[1]\n`),
  );
  const { data } = ask(fabric.links[0][0], [], 'nodeDescription');
  expect(NodeDescription.get.description(data)).toBe(`x${'é'.repeat(31)}`);
});
