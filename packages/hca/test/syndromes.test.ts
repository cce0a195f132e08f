// Each syndrome from its real cause, with the whole CQE compared with bytes laid out by hand.
import { applyFault } from '@ibkit/fabric';
import { describe, expect, test } from 'vitest';
import { FAMILIES, rig } from './rig.ts';

/** The error CQE of the WQE in `slot`, on the first lap of the completion ring. */
function errorCqe(family, { qp }, { syndrome, wqeOpcode, slot }) {
  const isSend = wqeOpcode !== undefined;
  const cqe = Buffer.alloc(family === 'mlx5' ? 64 : 32);
  if (family === 'mlx5') {
    cqe[55] = syndrome;
    cqe[56] = wqeOpcode ?? 0;
    cqe.writeUIntBE(qp.qpn, 57, 3);
    cqe.writeUInt16BE(slot, 60);
    cqe[63] = isSend ? 0xd0 : 0xe0;
  } else {
    const { address, stride } = isSend ? qp.rings.send : qp.rings.receive;
    cqe.writeUIntBE(qp.qpn, 1, 3);
    cqe[16] = syndrome;
    cqe.writeUInt32BE(Number(address % 2n ** 32n) + slot * stride, 24);
    cqe[28] = isSend ? 0xff : 0xfe;
  }
  return new Uint8Array(cqe);
}

const wrongKey = (region) => ({ ...region.segment(0, 8), key: region.key ^ 1 });

// The syndrome, its status, the cause, and the WQE's opcode unless it is the receiver's.
const CASES = [
  [
    0x01,
    'localLength',
    'an atomic with 4 bytes for its result',
    0x12,
    ({ post }) => post('fetchAdd', 4, { add: 1n }),
  ],
  [
    0x01,
    'localLength',
    'a receive that is too small',
    undefined,
    ({ b, post }) => {
      b.qp.postReceive({ local: b.region.segment(0, 7) });
      post('send', 8);
    },
  ],
  [
    0x02,
    'localQpOperation',
    'a READ on UC',
    0x10,
    ({ post }) => post('read', 8),
    { queuePair: { type: 'uc' } },
  ],
  [
    0x04,
    'localProtection',
    'a wrong L_Key',
    0x08,
    ({ a, post }) => post('write', 8, { local: wrongKey(a.region) }),
  ],
  [
    0x04,
    'localProtection',
    'a receive with a wrong L_Key',
    undefined,
    ({ b, post }) => {
      b.qp.postReceive({ local: wrongKey(b.region) });
      post('send', 8);
    },
  ],
  [
    0x05,
    'flushed',
    'a send in the error state',
    0x0b,
    ({ a, post }) => {
      a.qp.modify({ state: 'error' });
      post('send', 8, { immediate: 1 });
    },
  ],
  [
    0x05,
    'flushed',
    'a receive that the error state overtakes',
    undefined,
    ({ b }) => {
      b.qp.postReceive({});
      b.qp.modify({ state: 'error' });
    },
  ],
  [
    0x06,
    'memoryWindowBind',
    'a window past the end of its region',
    { mlx5: 0x25, arbel: 0x18 },
    ({ a }) =>
      a.qp.postSend({
        operation: 'bindWindow',
        window: a.domain.createMemoryWindow(1),
        target: a.region.segment(1, 65536),
        access: ['remoteRead'],
      }),
  ],
  [
    0x10,
    'badResponse',
    'a READ from a peer with a smaller MTU',
    0x10,
    ({ b, post }) => {
      const { receivePsn, remoteQpn } = b.qp.query();
      b.qp.modify({ state: 'reset' });
      b.qp.connect({ lid: 1, qpn: remoteQpn, psn: receivePsn }, { mtu: 1024 });
      post('read', 2000);
    },
  ],
  [
    0x11,
    'localAccess',
    'a WRITE with immediate data and a wrong R_Key',
    undefined,
    ({ b, post }) => {
      b.qp.postReceive({});
      post('write', 8, { immediate: 1, remote: wrongKey(b.region) });
    },
  ],
  [
    0x12,
    'remoteInvalidRequest',
    'a misaligned atomic',
    0x11,
    ({ b, post }) => post('compareSwap', 8, { compare: 0n, swap: 1n, remote: b.region.segment(4) }),
  ],
  [
    0x13,
    'remoteAccess',
    'a wrong R_Key',
    0x10,
    ({ b, post }) => post('read', 8, { remote: wrongKey(b.region) }),
  ],
  [
    0x14,
    'remoteOperation',
    "a wrong L_Key in the peer's receive",
    0x0a,
    ({ b, post }) => {
      b.qp.postReceive({ local: wrongKey(b.region) });
      post('send', 8);
    },
  ],
  [
    0x15,
    'transportRetriesExceeded',
    'a pulled cable',
    0x08,
    ({ fabric, post }) => {
      applyFault(fabric, { kind: 'pullCable', node: 'b' });
      post('write', 8);
    },
  ],
  [
    0x16,
    'rnrRetriesExceeded',
    'no receive',
    0x09,
    ({ post }) => post('write', 8, { immediate: 1 }),
  ],
];

describe.for(FAMILIES)('%s', (family) => {
  test.for(CASES)('syndrome %i, %s: %s', ([syndrome, status, , opcode, cause, options]) => {
    for (const delayNs of [undefined, 300]) {
      const hosts = rig({ family, delayNs, ...options });
      // Two messages first, so that the WQE at fault is not the first of its ring.
      for (let i = 0; i < 2; i++) {
        hosts.b.qp.postReceive({});
        hosts.post('send', 0);
      }
      expect(hosts.finish().flat()).toEqual(Array(4).fill('success'));
      cause(hosts);
      const side = opcode === undefined ? 1 : 0;
      const host = side ? hosts.b : hosts.a;
      const cqe = errorCqe(family, host, {
        syndrome,
        wqeOpcode: opcode?.[family] ?? opcode,
        slot: 2,
      });
      hosts.fabric.clock.run();
      const { entries, stride } = host.qp.sendCq.ring;
      expect(entries.slice(2 * stride, 3 * stride)).toEqual(cqe);
      expect(hosts.complete()[side]).toMatchObject([{ status, cqe, length: 0 }]);
    }
  });
});
