import { Fabric, MadAgent, parseTopology } from '@ibkit/fabric';
import { expect, test } from 'vitest';

const VENDOR_CLASS = 9;
const idOf = (mad) => Buffer.from(mad.subarray(8, 16)).toString('hex');

/** Offsets are from IBA 13.4.3. The modifier's last byte tells MADs of one transaction ID apart. */
function mad({ mgmtClass = VENDOR_CLASS, method = 1, id = 7, mark = 0 } = {}) {
  const bytes = new Uint8Array(256);
  bytes.set([1, mgmtClass, 1, method]);
  [bytes[15], bytes[17], bytes[23]] = [id, 0x11, mark];
  return bytes;
}

/** LID 2 has an agent that sends each request back as its response. */
function pair(serverOptions = {}, sending = {}) {
  const text = 'Ca 1 "a"\n[1] "b"[1] # lid 1 lmc 0\nCa 1 "b"\n[1] "a"[1] # lid 2 lmc 0\n';
  const fabric = new Fabric(parseTopology({ source: 'pair.topo', text }));
  const [a, b] = fabric.links[0];
  for (const state of ['armed', 'active']) for (const port of [a, b]) port.advanceTo(state);
  const onRequest = (request, from) => server.send(request.slice().fill(0x81, 3, 4), from, sending);
  const server = new MadAgent(b, { onRequest, ...serverOptions });
  server.serve(VENDOR_CLASS);
  const heard = [];
  const onDone = ({ kind, response }) =>
    heard.push(response ? [idOf(response), response[23]] : kind);
  const ask = (agent, request, lid = 2) => agent.send(request, { lid }, { timeoutNs: 1e6, onDone });
  return { a, b, ask, clock: fabric.clock, heard, onDone, server };
}

test('agents that pick the same ID and the same first owner each get their own response', () => {
  const { a, ask, clock, heard } = pair();
  for (const [mark, firstOwner] of [undefined, undefined, 0x1_0001, 0].entries())
    ask(new MadAgent(a, { firstOwner }), mad({ mark }));
  clock.run();
  expect(heard).toEqual([
    ['0001000000000007', 0],
    ['0001000100000007', 1],
    ['0001000200000007', 2],
    ['0000000000000007', 3],
  ]);
});

test('one ID can be under way in two classes, each on its own queue pair', () => {
  const { a, ask, clock, heard } = pair();
  const agent = new MadAgent(a);
  expect([1, VENDOR_CLASS, 1].map((mgmtClass) => ask(agent, mad({ mgmtClass })))).toEqual([
    true,
    true,
    false,
  ]);
  clock.run();
  expect(heard).toEqual(Array(2).fill(['0001000000000007', 0]));
});

test("a closed agent's late response does not reach the next agent", () => {
  const { a, ask, clock, heard } = pair();
  const first = new MadAgent(a);
  ask(first, mad({ mark: 1 }));
  first.close();
  ask(new MadAgent(a), mad({ mark: 2 }));
  clock.run();
  expect(heard).toEqual([['0001000100000007', 2]]);
});

test('a slot carries one send at a time, and a cancelled one is never heard of', () => {
  const { a, clock, heard, onDone } = pair();
  const slot = new MadAgent(a).slot(onDone);
  slot.send(mad({ id: 1 }), { lid: 2 }, 1e6);
  expect(() => slot.send(mad({ id: 2 }), { lid: 2 }, 1e6)).toThrow('has not ended');
  slot.cancel();
  slot.send(mad({ id: 2 }), { lid: 2 }, 1e6);
  clock.run();
  slot.send(mad({ id: 3 }), { lid: 9 }, 1e6);
  clock.run();
  expect(heard).toEqual([['0001000000000002', 0], 'timedOut']);
});

test.for([
  [false, 1, 'sent'],
  [true, 3, 'timedOut'],
])('with responsesTimeOut %s, a response leaves %i times', ([responsesTimeOut, times, end]) => {
  const ends = [];
  const sending = { timeoutNs: 1e4, retries: 2, onDone: ({ kind }) => ends.push(kind) };
  const { a, ask, clock, heard } = pair({ responsesTimeOut }, sending);
  let responses = 0;
  a.node.gmps.listen(() => responses++);
  ask(new MadAgent(a), mad());
  clock.run();
  expect([responses, ends, heard.length]).toEqual([times, [end], 1]);
});

test("without RMPP, a response's later segments go to the user as they are", () => {
  const { a, b, ask, clock, heard } = pair();
  const segments = [];
  const agent = new MadAgent(a, { rmpp: false, onRequest: (each) => segments.push(each[23]) });
  b.node.gmps.serve(3, (request, from) => {
    for (const mark of [1, 2, 3]) {
      [request[3], request[23], request[26]] = [0x92, mark, 1];
      b.node.gmps.send(b, request, from);
    }
  });
  ask(agent, mad({ mgmtClass: 3, method: 0x12 }));
  clock.run();
  expect([heard, segments]).toEqual([[['0001000000000007', 1]], [2, 3]]);
});

test('an unknown option is refused', () => {
  expect(() => new MadAgent(pair().a, { firstowner: 1 })).toThrow('firstOwner');
});
