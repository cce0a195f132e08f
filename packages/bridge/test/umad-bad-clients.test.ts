import { once } from 'node:events';
import { connect } from 'node:net';
import { Bridge, sendControl } from '@ibkit/bridge';
import { Fabric, fatTree } from '@ibkit/fabric';
import { DirectedSmp, Method, MgmtClass, SmpAttribute } from '@ibkit/mad';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventually, hasManagementTools, programsOn } from '#oracle';
import { ControlRequest } from '../dist/protocol/control.js';
import { encodeFrame } from '../dist/protocol/frames.js';
import { Hello, Join, MAGIC } from '../dist/protocol/message.js';
import * as umad from '../dist/protocol/umad.js';

async function openBridge() {
  const fabric = new Fabric(fatTree(4, 2));
  const [warnings, errors] = [[], []];
  const bridge = await Bridge.open(fabric, {
    control: async (request) => request,
    onWarning: (warning) => warnings.push(warning),
    onError: (error) => errors.push(error),
  });
  onTestFinished(() => bridge.close());
  const programs = programsOn(bridge.environment);

  function dial(...frames) {
    const socket = connect({ path: bridge.environment.IBKIT_SOCKET }).on('error', () => {});
    onTestFinished(() => void socket.destroy());
    for (const frame of frames) socket.write(frame);
    return socket;
  }

  /** A port of host-7 with an agent for each class, as the library would open it. */
  async function openPort(...classes) {
    const calls = dial(hello('umad'));
    await once(calls, 'data');
    const inbox = dial(encodeFrame(Join, { magic: MAGIC, session: bridge.clients.at(-1).id }));
    await once(inbox, 'data');
    calls.write(encodeFrame(umad.UmadOpen, { inbox: 1 }));
    for (const mgmtClass of classes) {
      const registration = {
        mgmtClass,
        classVersion: 1,
        oui: 1,
        rmppVersion: mgmtClass === 3 || mgmtClass === 0x30 ? 1 : 0,
      };
      calls.write(encodeFrame(umad.UmadRegister, registration));
    }
    return { calls, inbox };
  }

  async function expectUndisturbed() {
    expect(await programs.run('smpquery -t 30000 -D ND 0,1')).toContain('.leaf-0');
    expect(errors).toEqual([]);
  }
  return { ...programs, fabric, bridge, warnings, errors, dial, openPort, expectUndisturbed };
}

const hello = (service) =>
  encodeFrame(Hello, { magic: MAGIC, pid: 1, service, program: 'rogue' }, Buffer.from('host-7'));

const closed = (socket) => new Promise((resolve) => socket.resume().on('close', resolve));

function query(transactionId) {
  const smp = DirectedSmp.encode({
    ...{ baseVersion: 1, classVersion: 1, mgmtClass: MgmtClass.directedSmp, method: Method.get },
    ...{ attributeId: SmpAttribute.nodeInfo, drSlid: 0xffff, drDlid: 0xffff, transactionId },
  });
  return encodeFrame(umad.UmadSend, { lid: 0xffff, timeoutMs: -1 }, smp);
}

describe.skipIf(!hasManagementTools())('nobody else is disturbed by a client that', () => {
  test('sends garbage, before or after its greeting', async () => {
    const { dial, warnings, bridge, expectUndisturbed } = await openBridge();
    const garbage = fc.sample(fc.uint8Array({ minLength: 8, maxLength: 600, size: 'max' }), 30);
    await Promise.all(
      garbage.flatMap((bytes) => [dial(bytes), dial(hello('umad'), bytes)]).map(closed),
    );
    await closed(dial(hello('control'), encodeFrame(ControlRequest, {}, Buffer.from('{"a'))));
    await closed(dial(hello('umad'), query(1n)));
    expect(warnings).toHaveLength(62);
    expect(warnings.at(-1)).toBe('disconnected rogue (process 1): umad does not take umadSend');
    expect(bridge.clients).toEqual([]);
    expect(await sendControl(bridge.environment.IBKIT_SOCKET, [1])).toEqual([1]);
    await expectUndisturbed();
  });

  test('sends MADs of any shape to any address', async () => {
    const { openPort, opensm, warnings, fabric, expectUndisturbed } = await openBridge();
    await opensm('-o').ended;
    const classes = [0x81, 0x01, 0x03, 0x04, 0x30];
    const { calls, inbox } = await openPort(...classes);
    inbox.resume();
    const byte = fc.nat(255);
    const mostly = (usual, any) => fc.oneof({ weight: 6, arbitrary: usual }, any);
    const sends = fc.record({
      address: fc.record({
        agent: fc.nat(classes.length),
        ...{ timeoutMs: fc.integer({ min: -1, max: 3 }), retries: fc.nat(2) },
        lid: mostly(fc.nat(15), fc.constantFrom(0xc000, 0xbfff, 0xffff)),
        ...{ qp: mostly(fc.constant(1), fc.nat()), wantsAnswer: fc.nat(1) },
        ...{ sl: byte, pathBits: byte, pKeyIndex: mostly(fc.constant(0), fc.nat(0xffff)) },
        ...{ hasGrh: mostly(fc.constant(0), byte), gidIndex: byte, flowLabel: fc.nat() },
      }),
      length: mostly(fc.constant(256), fc.nat(900)),
      method: mostly(fc.constantFrom(1, 2, 5, 7, 0x81), byte),
      attribute: fc.constantFrom(
        1,
        2,
        0x10,
        0x11,
        0x12,
        0x14,
        0x15,
        0x16,
        0x17,
        0x18,
        0x19,
        0x1b,
        0x1d,
        0x20,
      ),
      hops: mostly(fc.nat(2), byte),
      fill: fc.uint8Array({ minLength: 1, maxLength: 23 }),
    });
    const hopsBefore = fabric.packetHops;
    for (const { address, length, method, attribute, hops, fill } of fc.sample(sends, 3000)) {
      const mad = Buffer.alloc(900, fill);
      mad.set([1, classes[address.agent] ?? 0, 1, method, 0, 0, 0, hops]);
      mad.set([0, attribute, 0, 0, 0, 0, 0, fill[0] & 3], 16);
      if (address.agent === 0) mad.fill(0xff, 32, 36).set([0, 1, 2], 128);
      // A Set of PortInfo could take the fabric down, as it is meant to.
      if (attribute === 0x15) mad[3] = Method.get;
      calls.write(encodeFrame(umad.UmadSend, address, mad.subarray(0, length)));
    }
    await closed(calls.end());
    expect(warnings).toEqual([]);
    expect(fabric.packetHops - hopsBefore).toBeGreaterThan(2000);
    await expectUndisturbed();
  });

  test('stops reading its MADs, or the answers to its calls', async () => {
    const { openPort, dial, bridge, expectUndisturbed } = await openBridge();
    const { calls, inbox } = await openPort(MgmtClass.directedSmp);
    inbox.pause();
    const queries = Array.from({ length: 10_000 }, (_, i) => query(BigInt(i)));
    await new Promise((resolve) => calls.write(Buffer.concat(queries), resolve));
    const call = encodeFrame(umad.UmadQuery, {});
    dial(hello('umad'), Buffer.alloc(call.length * 2 ** 20, call)).pause();
    await expectUndisturbed();

    let bytes = 0;
    inbox.on('data', ({ length }) => (bytes += length)).resume();
    const each = encodeFrame(umad.UmadReceived, {}).length + 256;
    await eventually(() => expect(bytes).toBe(10_000 * each));
    await eventually(() => expect(bridge.clients).toHaveLength(2));
  });

  test('dies in the middle of a message', async () => {
    const { openPort, bridge, fabric, expectUndisturbed } = await openBridge();
    const port = fabric.findNode('host-7').port(1);
    for (const cut of [1, 8, 30, 300]) {
      const { calls } = await openPort(MgmtClass.directedSmp);
      const frames = [encodeFrame(umad.UmadClaimSm, {}), query(1n), query(2n).subarray(0, cut)];
      calls.write(Buffer.concat(frames));
      await eventually(() => expect(port.isSm).toBe(true));
      calls.destroy();
      await eventually(() => expect([port.isSm, bridge.clients]).toEqual([false, []]));
    }
    await expectUndisturbed();
  });

  test('is killed: the next can have its port and its classes', async () => {
    const { opensm, bridge } = await openBridge();
    for (let i = 0; i < 2; i++) {
      const sm = opensm();
      await sm.logs('SUBNET UP');
      expect(sm.errors()).toEqual([]);
      await sm.kill('SIGKILL');
      await eventually(() => expect(bridge.clients).toEqual([]));
    }
  });
});

test.skipIf(!hasManagementTools())(
  'a program whose emulator goes away says so, and ends',
  async () => {
    const { opensm, bridge } = await openBridge();
    const sm = opensm();
    await sm.logs('SUBNET UP');
    bridge.close();
    expect(await sm.ended).toMatchObject({
      status: 69,
      stderr: 'ibkit: opensm has lost the emulator\n',
    });
  },
);
