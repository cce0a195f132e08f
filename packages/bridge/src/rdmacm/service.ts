import { constants } from 'node:os';
import type { Fields, Input, Layout, StructOf } from '@ibkit/codec';
import type { Adapter } from '@ibkit/hca';
import { CmAddress, CmCommand, CmQueryAddress, CmResponse } from '../protocol/rdmacm.js';
import * as abi from '../protocol/rdmacm-abi.js';
import { EVENT_TYPES, QP_STATES, QP_TYPES, QpMask } from '../protocol/verbs-abi.js';
import { type Mailbox, serveMailboxes } from '../server/mailbox.js';
import { Refusal, type Service } from '../server/session.js';
import { qpAttrOf } from '../verbs/queue-pairs.js';
import { type Address, ipOfHost, readSockaddr, sockaddrOf } from './addresses.js';
import { type Host, Hosts } from './host.js';
import { demand, Identifier, Identifiers } from './identifier.js';

const { EINVAL, ENODEV, ENOENT, EOPNOTSUPP } = constants.errno;
/** The selector of a path's MTU, rate or lifetime. */
const EXACTLY = 2;

/** What a PathRecord and `ib_user_path_rec` have under one name, apart from the GIDs. */
const PATH_FIELDS = [
  'dlid',
  'slid',
  'flowLabel',
  'hopLimit',
  'trafficClass',
  'sl',
  'mtu',
  'rate',
  'packetLifeTime',
  'preference',
] as const;

/** A command's circumstances. */
interface Call {
  readonly identifiers: Identifiers;
  readonly host: Host;
  readonly mailbox: Mailbox;
  readonly option: number;
}

type Handler = (
  bytes: Uint8Array,
  call: Call,
) => [address: bigint, response: Uint8Array] | undefined;

/** A command that acts on an identifier, and gives its response if it has one. */
function command<F extends Fields>(
  layout: Layout<F>,
  act: (identifier: Identifier, request: StructOf<F, 'value'>, call: Call) => unknown,
): Handler {
  return (bytes, call) => {
    demand(bytes.length >= layout.size);
    const request = layout.decode(bytes);
    const { id, response: address } = request as unknown as { id: number; response: bigint };
    const identifier = call.identifiers.get(id);
    demand(identifier, ENOENT);
    const response = act(identifier, request, call);
    return response instanceof Uint8Array ? [address, response] : undefined;
  };
}

function given(sockaddr: Uint8Array): Address {
  const address = readSockaddr(sockaddr);
  demand(address);
  return address;
}

const HANDLERS: Record<keyof typeof abi.Command, Handler> = {
  createId(bytes, { identifiers, host, mailbox }) {
    demand(bytes.length >= abi.CreateId.size);
    const { uid, response, ps, qpType } = abi.CreateId.decode(bytes);
    const isReliable =
      ps === abi.PortSpace.tcp || (ps === abi.PortSpace.ib && QP_TYPES[qpType] === 'rc');
    demand(isReliable, EOPNOTSUPP);
    const { handle: id } = new Identifier(identifiers, host, ps, mailbox, uid);
    return [response, abi.CreateIdResp.encode({ id })];
  },
  destroyId: command(abi.DestroyId, (id) => {
    id.destroy();
    return abi.DestroyIdResp.encode({ eventsReported: id.eventsTaken });
  }),
  migrateId: command(abi.MigrateId, (id, _, { mailbox }) => {
    id.moveTo(mailbox);
    return abi.MigrateResp.encode({ eventsReported: id.eventsTaken });
  }),
  bindIp: command(abi.BindIp, (id, { addr }) => id.bind(given(addr))),
  resolveIp: command(abi.ResolveIp, (id, { srcAddr, dstAddr }) =>
    id.resolveAddress(readSockaddr(srcAddr), given(dstAddr)),
  ),
  resolveRoute: command(abi.ResolveRoute, (id, { timeoutMs }) => id.resolveRoute(timeoutMs)),
  queryRoute: command(abi.Query, (id) => abi.QueryRouteResp.encode(describeRoute(id))),
  listen: command(abi.Listen, (id, { backlog }) => id.listen(backlog)),
  connect: command(abi.Connect, (id, { connParam }) => id.connect(connParam)),
  accept: command(abi.Accept, (id, { uid, connParam }) => id.accept(uid, connParam)),
  reject: command(abi.Reject, (id, { reason, privateData, privateDataLen }) =>
    id.reject(reason, privateData.subarray(0, privateDataLen)),
  ),
  disconnect: command(abi.Disconnect, (id) => id.disconnect()),
  notify: command(abi.Notify, (id, { event }) => {
    demand(event === EVENT_TYPES.communicationEstablished, EOPNOTSUPP);
    id.notifyEstablished();
  }),
  initQpAttr: command(abi.InitQpAttr, (id, { qpState }) => {
    const { staticRate = 0, ...changes } = id.attributesFor(QP_STATES[qpState]);
    const qpAttrMask = Object.keys(changes).reduce(
      (mask, name) => mask | QpMask[name as keyof typeof QpMask],
      0,
    );
    const attr = qpAttrOf({ port: id.host.port.number, ...changes });
    return abi.UverbsQpAttr.encode({ ...attr, ahAttr: { ...attr.ahAttr, staticRate }, qpAttrMask });
  }),
  setOption: command(abi.SetOption, (id, { level, optname, optlen }, { option }) => {
    const { typeOfService, reuseAddress, familyOnly, ackTimeout } = abi.IdOption;
    demand(level === 0 && optname <= ackTimeout, EOPNOTSUPP);
    demand(optlen === (optname === reuseAddress || optname === familyOnly ? 4 : 1));
    if (optname === typeOfService) id.typeOfService = option;
    else if (optname === reuseAddress) id.setReusesAddress(option !== 0);
    else if (optname === familyOnly) id.setFamilyOnly(option !== 0);
    else id.ackTimeout = option;
  }),
};

const BY_CODE = new Map<number, Handler>(
  Object.entries(abi.Command).map(([name, code]) => [
    code,
    HANDLERS[name as keyof typeof HANDLERS],
  ]),
);

/** Linux's rdma_cm device, on which the system's own librdmacm runs. */
export function cmService(adapters: readonly Adapter[]): Service {
  const hosts = new Hosts(adapters);
  return (session) => {
    const host = hosts.at(adapters.findIndex(({ node }) => node === session.node));
    if (!host) throw new Refusal(ENODEV);
    const identifiers = new Identifiers();
    const mailboxOf = serveMailboxes(session);
    const destroyAll = (mailbox?: Mailbox): void => {
      for (const id of identifiers.values()) if (!mailbox || id.mailbox === mailbox) id.destroy();
    };
    session.onClose(destroyAll);
    session.on(CmQueryAddress, (_, __, calls) =>
      calls.send(CmAddress, { ip: Number(ipOfHost(host.index, 4)) }),
    );
    session.on(CmCommand, ({ mailbox: id, option }, bytes, calls) => {
      demand(session.hasChannel(id) && bytes.length >= abi.Header.size, EINVAL);
      const mailbox = mailboxOf(id);
      mailbox.channel.onClose ??= () => destroyAll(mailbox);
      const { cmd, out } = abi.Header.decode(bytes);
      const handler = BY_CODE.get(cmd);
      demand(handler, EOPNOTSUPP);
      const call = { identifiers, host, mailbox, option };
      const [address = 0n, response] = handler(bytes.subarray(abi.Header.size), call) ?? [];
      calls.send(CmResponse, { address }, response?.subarray(0, out));
    });
  };
}

function describeRoute({
  host,
  hasDevice,
  source,
  destination,
  peer,
  path,
}: Identifier): Input<typeof abi.QueryRouteResp> {
  const addresses = { srcAddr: sockaddrOf(source), dstAddr: sockaddrOf(destination) };
  if (!hasDevice) return addresses;
  const { port, adapter } = host;
  const pkey = path?.pKey ?? port.pKeys[0] ?? 0;
  const numbers = Object.fromEntries(PATH_FIELDS.map((name) => [name, path?.[name] ?? 0]));
  const selectors = {
    mtuSelector: EXACTLY,
    rateSelector: EXACTLY,
    packetLifeTimeSelector: EXACTLY,
  };
  const dgid = path?.dgid ?? peer?.adapter.gid() ?? new Uint8Array(0);
  const ends = { sgid: path?.sgid ?? adapter.gid(), dgid, pkey };
  return {
    ...addresses,
    nodeGuid: port.node.spec.guid,
    portNum: port.number,
    numPaths: path ? 1 : 0,
    ibRoute: path ? { ...ends, ...numbers, ...selectors, reversible: 1, numbPath: 1 } : ends,
  };
}
