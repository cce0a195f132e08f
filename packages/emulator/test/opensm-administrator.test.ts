// The built-in administrator and OpenSM's get the same requests, byte for byte.
import { bringUp } from '@ibkit/emulator';
import { MAD_OFFSET, MadHeader, Method, PathRecord, SA_DATA_OFFSET } from '@ibkit/mad';
import { buildGid, parseGid } from '@ibkit/packet';
import { ManagementError } from '@ibkit/sm';
import { expect, test } from 'vitest';
import { hasManagementTools } from '#oracle';
import { underOpensm } from './live.ts';

const LIKE_BROADCAST = { qKey: 0xb1b, pKey: 0xffff, sl: 0, flowLabel: 0, trafficClass: 0 };

function requests(client, own, other) {
  const every = Object.entries({
    mtu: [1, 4, 5],
    rate: [2, 3, 6, 7, 12],
    packetLifeTime: [0, 1, 2, 18, 19],
  }).flatMap(([name, codes]) =>
    codes.flatMap((code) => [0, 1, 2, 3].map((by) => ({ [name]: code, [`${name}Selector`]: by }))),
  );
  // For "less than 40 Gb/s" OpenSM offers 20 and we offer 30, and both are right.
  const bounds = every.filter(({ rate, rateSelector }) => rate !== 7 || rateSelector !== 1);
  const joins = [
    ...[{ qKey: 5 }, { sl: 1 }, { flowLabel: 1 }, { trafficClass: 1 }, { hopLimit: 1 }, {}].flatMap(
      (fields) =>
        ['ff12:401b:ffff::', 'ff12:601b:ffff::', 'ff12::'].map((start) => [start, fields]),
    ),
    ['ff12:401b:ffff::', { pKey: 0x7fff }],
    ['ff12:401b:ffff::', { mtu: 3, rate: 2 }],
    ['ff12:401b:8001::', {}],
    ['ff15:401b:ffff::', {}],
  ].map(([start, fields], i) => [`${start}${i + 1}`, fields]);
  joins.push(
    ['ff15:401b:ffff::ffff:ffff', { qKey: 7 }],
    ['ff15:401b:ffff::1', { qKey: 7 }],
    ['ff12::aa', { pKey: 0x7fff }],
    ['ff12::aa', { pKey: 0x7fff }],
  );
  const toGroup = (fields) => () =>
    client.queryOne('pathRecord', { dgid: parseGid('ff12::3'), ...fields });
  return [
    ...[other, own].flatMap((to) =>
      bounds.map((bound) => [{ own: to === own, ...bound }, () => client.pathTo(to, bound)]),
    ),
    ...joins.map(([mgid, fields]) => [
      { mgid, ...fields },
      () => client.join(mgid, { ...LIKE_BROADCAST, ...fields }),
    ]),
    ['a member to its group', toGroup({ sgid: own })],
    ['another port to the group', toGroup({ sgid: other })],
    ['a group by another P_Key', toGroup({ pKey: 0x7fff })],
  ];
}

function outcome(mad) {
  const { status, attributeId } = MadHeader.decode(mad);
  const { mtu, rate, packetLifeTime, sgid, dgid } = PathRecord.decode(mad, SA_DATA_OFFSET);
  const isUnicastPath = status === 0 && attributeId === 0x35 && dgid[0] === sgid[0];
  return isUnicastPath ? `MTU ${mtu}, rate ${rate}, life ${packetLifeTime}` : `status ${status}`;
}

test.skipIf(!hasManagementTools())(
  'paths and joins are granted and refused as by OpenSM',
  async () => {
    const subnet = bringUp({ topology: 'fat-tree:4x2' });
    const gid = (name) => buildGid(0xfe80n << 48n, subnet.host(name).port.guid);
    const client = subnet.client('host-3');
    const mads = [];
    subnet.fabric.tap((packet) => mads.push(packet.slice(MAD_OFFSET, MAD_OFFSET + 256)));
    const exchanges = requests(client, gid('host-3'), gid('host-6')).map(([what, ask]) => {
      mads.length = 0;
      try {
        ask();
      } catch (error) {
        if (!(error instanceof ManagementError)) throw error;
      }
      const request = mads.find((mad) => MadHeader.get.mgmtClass(mad) === 3);
      const response = mads.findLast((mad) => MadHeader.get.method(mad) === Method.getResponse);
      return { what: JSON.stringify(what), request, ours: outcome(response) };
    });

    const { fabric, control } = await underOpensm();
    const from = fabric.findNode('host-3').port(1);
    const theirs = [];
    for (const { what, request } of exchanges) {
      const response = new Promise((resolve) => {
        const stop = from.node.gmps.listen((mad) => {
          stop();
          resolve(mad.slice());
        });
      });
      from.node.gmps.send(from, request, { lid: from.smLid });
      await control({ command: 'status' });
      theirs.push(`${what}: ${outcome(await response)}`);
    }
    expect(exchanges.map(({ what, ours }) => `${what}: ${ours}`)).toEqual(theirs);
    expect(theirs).toContain('{"own":false,"rate":3,"rateSelector":2}: status 768');
    expect(theirs).toContain('{"mgid":"ff12:401b:ffff::1","qKey":5}: status 512');
  },
);
