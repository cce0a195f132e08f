import { constants } from 'node:os';
import type { Clock, Port } from '@ibkit/fabric';
import { ProtocolError } from '../protocol/frames.js';
import { Done } from '../protocol/message.js';
import * as umad from '../protocol/umad.js';
import { Refusal, type Service, type Session } from '../server/session.js';
import { describeDevice, describePorts, requirePort } from './describe.js';
import { Handle } from './handle.js';
import { PortAgents } from './port-agents.js';

/** What libibumad asks of Linux: a device's description, its MAD layer, and the IsSM flag. */
export function umadService(timeouts: Clock): Service {
  const ports = new Map<Port, PortAgents>();
  return (session) => {
    const { node } = session;
    let isOpen = false;
    session.on(umad.UmadQuery, ({ port }, _, channel) =>
      channel.send(umad.UmadDevice, describeDevice(node, port), describePorts(node)),
    );
    session.on(umad.UmadClaimSm, ({ port }, _, channel) => {
      claimSm(session, requirePort(node, port));
      channel.send(Done, {});
    });
    session.on(umad.UmadOpen, ({ port: number, inbox }, _, channel) => {
      if (isOpen) throw new ProtocolError('it opened a second port');
      const port = requirePort(node, number);
      if (!ports.has(port)) ports.set(port, new PortAgents(port, timeouts));
      serveHandle(session, new Handle(ports.get(port)!, session.channel(inbox)));
      isOpen = true;
      channel.send(Done, {});
    });
  };
}

function serveHandle(session: Session, handle: Handle): void {
  session.onClose(() => handle.close());
  session.on(umad.UmadSend, (request, message, channel) => {
    handle.send(request, message);
    if (request.wantsAnswer) channel.send(Done, {});
  });
  session.on(umad.UmadRegister, (registration, _, channel) =>
    channel.send(umad.UmadAgent, { agent: handle.register(registration) }),
  );
  session.on(umad.UmadUnregister, ({ agent }, _, channel) => {
    handle.unregister(agent);
    channel.send(Done, {});
  });
}

function claimSm(session: Session, port: Port): void {
  if (port.isSm) {
    const place = `port ${port.number} of "${port.node.description}"`;
    const advice = 'start the emulator with --sm none, or choose another SIM_HOST';
    throw new Refusal(constants.errno.EAGAIN, `${place} has a subnet manager already: ${advice}`);
  }
  port.isSm = true;
  session.onClose(() => {
    port.isSm = false;
  });
}
