// Outside judges: tshark, OpenSM's header, and a real administrator's answer.
import { applyFault, Fabric } from '@ibkit/fabric';
import * as mad from '@ibkit/mad';
import { formatGid, parsePacket } from '@ibkit/packet';
import { expect, test } from 'vitest';
import {
  hasOpensmHeaders,
  hasTshark,
  readCapture,
  readInC,
  sharedPath,
  tshark,
  writeCapture,
} from '#oracle';
import { limitMtu, madsFrom, parse, subnet } from './rig.ts';

const MGID = 'ff12:401b:ffff::1';
const words = (text) => text.trim().split(/\s+/);

test.skipIf(!hasTshark())(
  'tshark reads queries, RMPP, joins, traps and reports as meant',
  async () => {
    const { fabric, client, lid, gid, run } = subnet();
    const packets = [];
    fabric.tap((packet) => packets.push(packet.slice()));
    const host = client('host-3');
    host.subscribe();
    host.query('nodeRecord');
    host.queryOne('classPortInfo');
    host.queryOne('linkRecord', { fromLid: lid('host-6') });
    host.pathTo(lid('host-6'));
    host.join(MGID, { qKey: 0xb1b });
    host.leave(MGID);
    applyFault(fabric, { kind: 'pullCable', node: 'host-6', port: 1, forNs: 1e6 });
    run();

    const names =
      words(`mad.mgmtclass mad.method mad.attributeid mad.status mad.transactionid lrh.dlid
    rmpp.rmpptype rmpp.rmppflags rmpp.segmentnumber rmpp.payloadlength rmpp.newwindowlast
    sa.attributeoffset sa.lid nodedescription.nodestring informinfo.subscribe informinfo.trapnumberdeviceid
    linkrecord.fromport linkrecord.toport linkrecord.tolid pathrecord.dgid pathrecord.slid pathrecord.mtu
    pathrecord.p_key mcmemberrecord.mgid mcmemberrecord.portgid mcmemberrecord.mlid mcmemberrecord.q_key
    notice.trapnumberdeviceid notice.issuerlid notice.type notice.producertypevendorid trap.gidaddr trap.lidaddr`);
    const frames = await tshark(writeCapture(packets), [
      '_ws.malformed',
      ...names.map((name) => `infiniband.${name}`),
    ]);
    expect([frames.length, frames.filter((frame) => frame['_ws.malformed'])]).toEqual([
      packets.length,
      [],
    ]);
    const value = (text) => (/^(0x[\da-f]+|\d+)$/.test(text) ? Number(text) : text);
    const rows = (mgmtClass, method, attribute, fields) =>
      frames
        .map((frame) =>
          words(`mad.mgmtclass mad.method mad.attributeid ${fields}`).map((name) =>
            value(frame[`infiniband.${name}`]),
          ),
        )
        .filter((row) => row.slice(0, 3).join() === [mgmtClass, method, attribute].join())
        .map((row) => row.slice(3));

    // 14 records of 112 bytes fill 8 segments of 200, and each has 20 bytes of SA header.
    const segments = rows(3, 0x92, 0x11, 'rmpp.rmpptype rmpp.segmentnumber rmpp.payloadlength');
    expect(segments).toEqual([1728, 0, 0, 0, 0, 0, 0, 188].map((length, i) => [1, i + 1, length]));
    expect(rows(3, 0x92, 0x11, 'sa.attributeoffset sa.lid nodedescription.nodestring')[0]).toEqual([
      14,
      1,
      'host-0',
    ]);
    expect(
      rows(3, 0x12, 0x11, 'rmpp.rmpptype rmpp.segmentnumber rmpp.newwindowlast').slice(1),
    ).toEqual([
      [2, 1, 65],
      [2, 8, 65],
    ]);
    expect(
      rows(3, 0x81, 3, 'mad.status informinfo.subscribe informinfo.trapnumberdeviceid'),
    ).toEqual([[0, 1, 0xffff]]);
    expect(rows(3, 0x81, 0x20, 'linkrecord.fromport linkrecord.toport linkrecord.tolid')).toEqual([
      [1, 1, lid('leaf-3')],
    ]);
    const [six, three] = ['host-6', 'host-3'].map((name) => formatGid(gid(name)));
    expect(
      rows(3, 0x81, 0x35, 'pathrecord.dgid pathrecord.slid pathrecord.mtu pathrecord.p_key'),
    ).toEqual([[six, lid('host-3'), 5, 0xffff]]);
    expect(
      rows(
        3,
        0x95,
        0x38,
        'mcmemberrecord.mgid mcmemberrecord.portgid mcmemberrecord.mlid mcmemberrecord.q_key',
      ),
    ).toEqual([[MGID, three, 0xc001, 0xb1b]]);

    const notice =
      'notice.trapnumberdeviceid notice.issuerlid notice.type notice.producertypevendorid trap.gidaddr trap.lidaddr';
    const linkChange = [128, lid('leaf-3'), 1, 2, undefined, lid('leaf-3')];
    const own = (number, about) => [number, 1, 3, 4, about, undefined];
    expect(rows(3, 6, 2, notice)).toEqual([
      own(66, MGID),
      own(67, MGID),
      linkChange,
      own(65, six),
      linkChange,
      own(64, six),
    ]);
    expect(rows(3, 0x86, 2, 'mad.transactionid')).toEqual(rows(3, 6, 2, 'mad.transactionid'));
    expect(rows(1, 7, 2, `lrh.dlid ${notice}`)).toEqual(
      Array(2).fill([lid('leaf-3'), ...linkChange]),
    );
  },
);

// Rows of [record, their prefix, ours:THEIRS]. The last field of each shows any slip before it.
// biome-ignore format: a table
const COMPONENTS = [
  ['nodeRecord', 'NR', 'lid:LID nodeInfo.nodeType:NODETYPE nodeInfo.portGuid:PORTGUID nodeDescription.description:NODEDESC'],
  ['portInfoRecord', 'PIR', `portNum:PORTNUM portInfo.capabilityMask:CAPMASK portInfo.lmc:LMC portInfo.hoqLife:HOQLIFE
    portInfo.subnetTimeout:SUBNTO portInfo.linkRoundTripLatency:LINKRTLAT portInfo.linkSpeedExtEnabled:LINKSPDEXTENAB`],
  ['linkRecord', 'LR', 'fromPort:FROM_PORT toLid:TO_LID'],
  ['linearForwardingTableRecord', 'LFTR', 'blockNum:BLOCK'],
  ['smInfoRecord', 'SMIR', 'smInfo.guid:GUID smInfo.smState:SMSTATE'],
  ['informInfoRecord', 'IIR', 'enum:ENUM informInfo.trapNumber:TRAPNUMB informInfo.producerType:PRODTYPE'],
  ['serviceRecord', 'SR', 'serviceName:SNAME serviceData64:SDATA64_0|SDATA64_1'],
  ['pathRecord', 'PR', 'serviceId:SERVICEID dgid:DGID slid:SLID pKey:PKEY rate:RATE|RATESELEC packetLifeTime:PKTLIFETIME|PKTLIFETIMESELEC'],
  ['mcMemberRecord', 'MCR', 'qKey:QKEY mtu:MTU|MTU_SEL sl:SL joinState:JOIN_STATE proxyJoin:PROXY'],
];

test.skipIf(!hasOpensmHeaders())("component masks are those of OpenSM's header", () => {
  const { client, port } = subnet();
  const sent = madsFrom(port('host-3'));
  const cases = COMPONENTS.flatMap(([record, prefix, list]) =>
    words(list).map((pair) => {
      const [path, theirs] = pair.split(':');
      const zeros = mad.LAYOUTS.find(({ name }) => name === record).decode(new Uint8Array(256));
      const pick = (from, [key, ...rest]) => ({
        [key]: rest.length
          ? pick(from[key], rest)
          : from[key] || Number(/^(mtu|rate)$/.test(key)) * 3 || from[key],
      });
      sent.length = 0;
      client('host-3').query(record, pick(zeros, path.split('.')));
      const constant = theirs.replace(/\w+/g, `IB_${prefix}_COMPMASK_$&`);
      return [constant, Buffer.from(sent[0].bytes).readBigUInt64BE(48)];
    }),
  );
  const statements = cases.map(([constant]) => `number(__builtin_bswap64(${constant}))`);
  const [[theirs]] = readInC('opensm', [{ statements, buffers: [new Uint8Array()] }]);
  expect(cases).toEqual(cases.map(([constant], i) => [constant, theirs[i]]));
});

const capture = sharedPath('data/captures/native-2008-smp-sa-cm-ipoib.pcap');

test.skipIf(!capture)("a real host's path query gets the real administrator's answer", () => {
  const [query, answer] = readCapture(capture)
    .slice(31, 33)
    .map(({ bytes }) => parsePacket(bytes).payload);
  const host = (name, port, lid, guid) =>
    `Ca 1 "${name}"\n[1](${guid}) "s"[${port}] # lid ${lid} lmc 0\n`;
  const fabric = new Fabric(
    parse(`Switch 4 "s"\n[1] "sm"[1]\n[2] "asker"[1]\n[3] "target"[1]
    ${host('sm', 1, 1, '1')}${host('asker', 2, 4, '2c9020024f636')}${host('target', 3, 2, '2c90300001895')}`),
  );
  limitMtu(fabric.findNode('target').port(1), 4);
  const { port, run } = subnet({}, fabric);
  const sent = madsFrom(port('sm'));
  port('asker').node.gmps.send(port('asker'), query, { lid: 1 });
  run();
  expect(sent.map(({ bytes }) => [...bytes])).toEqual([[...answer]]);
});
