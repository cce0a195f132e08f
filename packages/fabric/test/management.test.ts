import { Fabric } from '@ibkit/fabric';
import * as mad from '@ibkit/mad';
import { parseGid, parsePacket } from '@ibkit/packet';
import { describe, expect, test } from 'vitest';
import {
  ask,
  askQp1,
  cabledPair,
  parse,
  portInfo,
  record,
  route,
  send,
  setPortInfo,
  subnet,
} from './helpers.ts';

const { MadStatus, Method, MgmtClass } = mad;
const nameOf = (response) => response && mad.NodeDescription.get.description(response.data);

describe('an M_Key', () => {
  function guarded(changes) {
    const { fabric, a } = subnet();
    setPortInfo(a, 3, { mKey: 7n, ...changes });
    const keyShownTo = (mKey) => {
      const response = ask(a, 3, 'portInfo', { mKey });
      return response && mad.PortInfo.get.mKey(response.data);
    };
    return { fabric, a, keyShownTo };
  }

  test.for([
    [0, 7n, 1],
    [1, 0n, 1],
    [2, undefined, 2],
    [3, undefined, 2],
  ])(
    'at protection level %d shows a stranger %s, and refuses its Set',
    ([mKeyProtectBits, shown, violations]) => {
      const { a, keyShownTo } = guarded({ mKeyProtectBits });
      expect([keyShownTo(1n), keyShownTo(7n)]).toEqual([shown, 7n]);
      expect(ask(a, 3, 'portInfo', { data: mad.PortInfo.encode({ lid: 9 }) })).toBeUndefined();
      expect(portInfo(a, 3, { mKey: 7n })).toMatchObject({ lid: 3, mKeyViolations: violations });
    },
  );

  test('can be read once a lease has run from a violation with no word from its owner', () => {
    const { fabric, keyShownTo } = guarded({ mKeyProtectBits: 2, mKeyLeasePeriod: 10 });
    const after = (seconds, mKey) => fabric.clock.run({ forNs: seconds * 1e9 }) && keyShownTo(mKey);
    expect([after(100, 0n), after(9, 7n), after(9, 0n), after(9, 0n), after(2, 0n)]).toEqual([
      undefined,
      7n,
      undefined,
      undefined,
      7n,
    ]);
  });

  test("on a switch's port 0 guards all of its ports, but not what passes through", () => {
    const { a } = subnet();
    setPortInfo(a, 10, { mKey: 7n, mKeyProtectBits: 2 });
    expect(ask(a, [1], 'portInfo', { attributeModifier: 2 })).toBeUndefined();
    expect(nameOf(ask(a, [1, 2], 'nodeDescription'))).toBe('b');
  });
});

describe('a mixed route', () => {
  function follow(dlid, path, drSlid, drDlid) {
    const { fabric, a } = subnet();
    const hops = [];
    for (const port of fabric.links.flat()) {
      port.tap((packet) =>
        hops.push(
          `${parsePacket(packet).lrh.slid}>${parsePacket(packet).lrh.dlid}`.replaceAll(
            '65535',
            '*',
          ),
        ),
      );
    }
    const route = { hopCount: path.length, initialPath: Uint8Array.of(0, ...path), drSlid, drDlid };
    const response = ask(a, dlid, 'nodeDescription', {
      mgmtClass: MgmtClass.directedSmp,
      ...route,
    });
    return [nameOf(response), hops.join(' ')];
  }

  test.for([
    ['begins by LID', [11, [1], 1, 0xffff], 'c', '1>11 1>11 *>* *>* 11>1 11>1'],
    ['ends by LID', [0xffff, [1], 0xffff, 3], 'c', '*>* 10>3 10>3 3>10 3>10 *>*'],
    ['does both', [10, [7], 1, 3], 'c', '1>10 *>* 11>3 3>11 *>* 10>1'],
    ['has no directed hop', [11, [], 1, 0xffff], 't', '1>11 1>11 11>1 11>1'],
    ['would turn at an adapter', [2, [1], 1, 0xffff], undefined, '1>2 1>2'],
  ])('that %s', ([, route, name, hops]) => {
    expect(follow(...route)).toEqual([name, hops]);
  });
});

test('a port with an LMC answers at each of its LIDs, from the one that was asked', () => {
  const { a, b, s } = subnet();
  setPortInfo(a, [1, 2], { lid: 20, lmc: 2 });
  route(s, { 1: 1, 19: 2, 20: 2, 23: 2, 24: 2 });
  const sources = [];
  b.tap((packet) => sources.push(parsePacket(packet).lrh.slid));
  expect([19, 20, 23, 24].map((lid) => nameOf(ask(a, lid, 'nodeDescription')))).toEqual([
    undefined,
    'b',
    'b',
    undefined,
  ]);
  askQp1(a, 23, { mgmtClass: MgmtClass.performance });
  expect([sources, b.counters.receiveErrors]).toEqual([[20, 23, 23], 2]);
});

describe('enabled widths and speeds', () => {
  const rateOf = ({ rate, state }) => (state === 'down' ? state : `${rate.width}x${rate.speed}`);

  test.for([
    ['4xEDR', { linkWidthEnabled: 1 }, '1xEDR'],
    ['4xHDR', { linkWidthEnabled: 0x11, linkSpeedExtEnabled: 3 }, '2xEDR'],
    ['4xEDR', { linkSpeedExtEnabled: 30 }, '4xFDR10'],
    ['4xQDR', { linkSpeedEnabled: 3 }, '4xDDR'],
    ['4xXDR', { linkSpeedExtEnabled2: 6 }, '4xNDR'],
    ['12xQDR', { linkWidthEnabled: 255, linkSpeedEnabled: 15 }, '12xQDR'],
  ])('of a %s link, set to %j, give %s when it next trains', ([rate, changes, trained]) => {
    const { a, b } = cabledPair(rate);
    expect([setPortInfo(a, [1], changes).status, rateOf(b)]).toEqual([0, rate]);
    expect(setPortInfo(a, [1], { portPhysicalState: 'polling' }).status).toBe(0);
    expect([rateOf(a), rateOf(b)]).toEqual([trained, trained]);
  });

  test('leave a link down if the ends share none, and are refused if the port has none of them', () => {
    const { a } = cabledPair();
    expect(setPortInfo(a, [1], { linkWidthEnabled: 8 }).status).toBe(MadStatus.invalidValue);
    setPortInfo(a, [1], { linkWidthEnabled: 2 });
    setPortInfo(a, [], { linkWidthEnabled: 1, portState: 'down' });
    expect(rateOf(a)).toBe('down');
    setPortInfo(a, [], { linkWidthEnabled: 255 });
    expect(rateOf(a)).toBe('4xQDR');
  });

  test("FDR10 is QDR in PortInfo, and shows and is turned off in Mellanox's attribute", () => {
    const { a } = cabledPair('4xFDR10');
    const extended = (fields?) =>
      mad.MlnxExtPortInfo.decode(ask(a, [1], 'mlnxExtPortInfo', fields).data);
    expect([portInfo(a, [1]).linkSpeedActive, extended().linkSpeedActive]).toEqual([4, 1]);
    extended({ data: mad.MlnxExtPortInfo.encode({ stateChangeEnable: 1 }) });
    a.setPhysicalState('polling');
    expect([rateOf(a), extended()]).toMatchObject([
      '4xQDR',
      { linkSpeedSupported: 1, linkSpeedEnabled: 0, linkSpeedActive: 0 },
    ]);
  });
});

describe('a port', () => {
  test('answers before it takes down the link that the answer must cross', () => {
    const { a, b } = cabledPair();
    expect([
      setPortInfo(a, [1], { portPhysicalState: 'disabled' }).status,
      b.physicalState,
    ]).toEqual([0, 'disabled']);
  });

  test('goes back from active to armed, and is made active by data', () => {
    const { fabric, a, b } = subnet();
    const arrivals = record(b);
    expect([setPortInfo(a, 2, { portState: 'armed' }).status, b.state]).toEqual([0, 'armed']);
    send(a, 8, { dlid: 2 });
    fabric.clock.run();
    expect([arrivals.length, b.state]).toEqual([1, 'active']);
  });

  test('goes to its default state when its link goes down, and two that sleep stay asleep', () => {
    const { a, b } = cabledPair();
    setPortInfo(a, [1], { linkDownDefaultState: 'sleep' });
    a.setPhysicalState('sleep');
    expect([a.physicalState, b.physicalState]).toEqual(['sleep', 'sleep']);
    a.setPhysicalState('polling');
    expect(b.state).toBe('initialize');
  });

  test('tells its device what a manager changed', () => {
    const { a, b } = subnet();
    const changes = [];
    b.node.attach({ receive() {}, portConfigured: (_, change) => changes.push(change) });
    setPortInfo(a, [1, 2], {});
    setPortInfo(a, [1, 2], { lid: 9, masterSmSl: 1, clientReregister: true });
    const pKeys = mad.PKeyTable.encode({ pKeys: [0, 0x8005] });
    ask(a, [1, 2], 'pKeyTable', { attributeModifier: 1, data: pKeys });
    ask(a, [1, 2], 'guidInfo', { data: mad.GuidInfo.encode({ guids: [1n, 0n, 5n] }) });
    ask(a, [1, 2], 'slToVlMappingTable', { data: Uint8Array.of(0x3f) });
    expect(changes).toEqual(['lid', 'smLid', 'clientReregister', 'pKeys', 'guids', 'slToVl']);
    expect([
      b.pKeyIndex(5),
      b.pKeyIndex(6),
      b.pKeyIndex(0),
      b.guids,
      b.vlFor(0),
      b.vlFor(1),
    ]).toEqual([33, -1, -1, [b.guid, 0n, 5n], 3, 15]);
  });
});

test.for([
  ['ledInfo', 0, mad.LedInfo.encode({ ledMask: true })],
  ['pKeyTable', 0x0007_0001, mad.PKeyTable.encode({ pKeys: [1, 0, 0x8002] })],
  ['slToVlMappingTable', 0x0207, Uint8Array.of(0x76, 0x54, 0x32, 0x1f)],
  ['vlArbitrationTable', 0x0003_0007, Uint8Array.of(1, 9, 2, 8)],
  ['multicastForwardingTable', 0x1000_01ff, Uint8Array.of(0, 4, 0, 1)],
])('%s gives back what was set', ([attribute, attributeModifier, data]) => {
  const { a } = subnet();
  const read = () => ask(a, 10, attribute, { attributeModifier }).data.slice(0, data.length);
  expect(read()).not.toEqual(data);
  expect(ask(a, 10, attribute, { attributeModifier, data }).status).toBe(0);
  expect(read()).toEqual(data);
});

test.for([
  ['invalidValue', 'guidInfo', 1],
  ['invalidValue', 'pKeyTable', 2],
  ['invalidValue', 'pKeyTable', 0x0015_0000],
  ['invalidValue', 'slToVlMappingTable', 0x1501],
  ['invalidValue', 'vlArbitrationTable', 0x0002_0001],
  ['invalidValue', 'multicastForwardingTable', 0x2000_0000],
  ['unsupportedAttribute', 'randomForwardingTable', 0],
  ['unsupportedAttribute', 'smInfo', 0],
])('status %s for %s with modifier %d', ([status, attribute, attributeModifier]) => {
  expect(ask(subnet().a, 10, attribute, { attributeModifier }).status).toBe(MadStatus[status]);
});

test('SMInfo goes to the manager on the node, by either kind of route', () => {
  const { a, t } = subnet();
  t.smps.serve(() => false);
  t.smps.serve((request, from) => {
    const smp = mad.DirectedSmp.decode(request);
    const returning = smp.mgmtClass === MgmtClass.directedSmp;
    const data = mad.SmInfo.encode({ priority: 9 });
    t.smps.send(
      from.port,
      mad.DirectedSmp.encode({ ...smp, method: Method.getResponse, returning, data }),
      from.lid,
    );
  });
  expect([11, [1, 7]].map((to) => mad.SmInfo.get.priority(ask(a, to, 'smInfo').data))).toEqual([
    9, 9,
  ]);
});

describe('QP 1', () => {
  const VENDOR = { mgmtClass: 0x0a };

  test.for([
    ['a host', 3],
    ['a switch', 11],
    ['the sender itself', 1],
  ])('of %s hands a request to its server, with the address for the answer', ([, lid]) => {
    const { fabric, a } = subnet();
    const { gmps } = fabric.nodes.find(({ ports }) => ports[0].lid === lid);
    const grh = { sgid: parseGid('fe80::1'), dgid: parseGid('fe80::2') };
    const stop = gmps.serve(VENDOR.mgmtClass, (request, from) => {
      mad.MadHeader.set.method(request, 0, Method.getResponse);
      gmps.send(from.port, request, from);
    });
    expect(askQp1(a, { lid, sl: 3, grh }, VENDOR)).toMatchObject({
      status: 0,
      from: { lid, qp: 1, sl: 3, pKey: 0xffff, grh },
    });
    stop();
    expect(askQp1(a, lid, VENDOR).status).toBe(MadStatus.unsupportedAttribute);
  });

  test('answers a Set that nobody takes, but not a Send', () => {
    const { a } = subnet();
    expect(askQp1(a, 3, { ...VENDOR, method: Method.set }).method).toBe(Method.getResponse);
    expect(askQp1(a, 3, { ...VENDOR, method: Method.send })).toBeUndefined();
  });

  test('is left to a device that asks for it', () => {
    const { a, c } = subnet();
    const lengths = [];
    c.node.attach({ receivesGmps: true, receive: (_, frame) => lengths.push(frame.length) });
    expect([askQp1(a, 3, VENDOR), lengths]).toEqual([undefined, [290]]);
  });
});

test("an adapter's ports each have their own address and tables", () => {
  const fabric = new Fabric(parse('Ca 2 "a"\n[1] "a"[2]\n[2] "a"[1]\n'));
  const [one, two] = fabric.nodes[0].ports;
  setPortInfo(one, [1], { lid: 5 });
  ask(one, [1], 'pKeyTable', { data: mad.PKeyTable.encode({ pKeys: [0x8001] }) });
  expect([one.lid, one.pKeys, two.lid, two.pKeys]).toEqual([0, [0xffff], 5, [0x8001]]);
});
