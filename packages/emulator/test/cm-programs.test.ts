// Debian's own programs of librdmacm. The ports that they listen on are the emulated hosts'.
import { CmAttribute } from '@ibkit/mad';
import { describe, expect, test } from 'vitest';
import { hasTshark, hasVerbsPrograms, scratchPath, tshark } from '#oracle';
import { ibkit } from './cli.ts';
import { FAR, verbsRig } from './verbs-rig.ts';

const CM = 'infiniband.cm';

describe.skipIf(!hasVerbsPrograms())('programs of librdmacm', () => {
  test.skipIf(!hasTshark())(
    'rping and ib_write_bw -R pass, and tshark shows how they connect',
    async () => {
      const capture = scratchPath('cm.pcap');
      const { pair, close, live } = await verbsRig({ capture });
      const { client } = await pair(
        'rping -s -V -C 3 -p 4321',
        `rping -c -V -v -C 3 -p PORT -a ${FAR.address}`,
      );
      expect(client).toContain('ping data: rdma-ping-2: CDEFG');
      const bandwidth = 'ib_write_bw -R -F -s 4096 -n 20';
      expect((await pair(bandwidth, `${bandwidth} ${FAR.address}`)).client).toMatch(/^ 4096 +20 /m);
      const [near, far] = ['host-0', FAR.host].map((name) => live.subnet.host(name).port.lid);
      close();

      const names = {
        attribute: 'infiniband.mad.attributeid',
        destQp: 'infiniband.bth.destqp',
        psn: 'infiniband.bth.psn',
        slid: 'infiniband.lrh.slid',
        request: `${CM}.req`,
        port: `${CM}.req.serviceid.dport`,
        from: `${CM}.req.ip_cm.sip4`,
        to: `${CM}.req.ip_cm.dip4`,
        remoteLid: `${CM}.req.prim_remotelid`,
        requesterQp: `${CM}.req.localqpn`,
        reply: `${CM}.rep`,
        replyTo: `${CM}.rep.remotecommid`,
        replierQp: `${CM}.rep.localqpn`,
        replierPsn: `${CM}.rep.startpsn`,
        ackTimeout: `${CM}.req.prim_localacktout`,
        ackDelay: `${CM}.rep.tgtackdelay`,
        readyFrom: `${CM}.rtu.localcommid`,
        readyTo: `${CM}.rtu.remotecommid`,
      };
      const frames = (await tshark(capture, Object.values(names))).map((frame) =>
        Object.fromEntries(Object.entries(names).map(([key, name]) => [key, frame[name]])),
      );
      const requests = frames.filter(({ request }) => request);
      // perftest has one connection for its set-up, and one for its data.
      expect(requests.map(({ port }) => +port)).toEqual([4321, 18515, 18515]);
      for (const request of requests) {
        expect(request).toMatchObject({
          from: '127.1.0.1',
          to: FAR.address,
          slid: `${near}`,
          remoteLid: `${far}`,
        });
        const reply = frames.find(({ replyTo }) => replyTo === request.request);
        const ready = frames.find(({ readyFrom }) => readyFrom === request.request);
        expect([+request.ackTimeout, +reply.ackDelay]).toEqual([19, 16]);
        expect(ready.readyTo).toBe(reply.reply);
        const to = (qp, slid) =>
          frames.find((frame) => +frame.destQp === +qp && +frame.slid === slid);
        expect(+to(reply.replierQp, near).psn).toBe(+reply.replierPsn);
        expect(to(request.requesterQp, far)).toBeDefined();
      }
      expect(frames.some(({ attribute }) => +attribute === CmAttribute.disconnectRequest)).toBe(
        true,
      );
    },
  );

  test("the library's other ways work: own queue pairs, IPv6, migration, blocking calls, rsockets", async () => {
    const { pair } = await verbsRig();
    const to = FAR.address;
    await pair('rping -s -q -V -C 2 -a ::0', `rping -c -q -V -C 2 -a ::ffff:${to}`);
    await pair('ucmatose -m -c 3', `ucmatose -m -c 3 -s ${to}`);
    expect((await pair('rdma_server', `rdma_client -s ${to}`)).client).toContain('end 0');
    // It sends inline without having asked for room.
    expect((await pair('rdma_xserver', `rdma_xclient -s ${to}`)).client).toContain('end 0');
    const stream = 'rstream -T v -C 4 -I 2 -S 10000';
    expect((await pair(stream, `${stream} -s ${to}`)).client).toMatch(/^custom +9.7k +4 +2 /m);
  });

  test('ibkit ctl gives the address of a host, and of nothing else', async () => {
    const { live } = await verbsRig();
    const address = (node) =>
      ibkit('ctl', '--socket', live.environment.IBKIT_SOCKET, 'address', node);
    expect((await address(FAR.host)).stdout).toBe(`${FAR.address}\n`);
    expect(await address('leaf-0')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('is not a host'),
    });
  });
});
