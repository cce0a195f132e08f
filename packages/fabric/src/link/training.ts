// The physical state machine: when a link is up, and at what rate.
import type { PhysicalState, Port } from '../port.js';
import { Channel } from './channel.js';
import { negotiate, type RateMasks, type SupportedRates, supportedMasks } from './negotiation.js';
import { DEFAULT_RATE, type LinkRate } from './rate.js';

/** The cable between two ports, and what is wrong with it. */
export interface Cabling {
  /** The best that the cable and its ports can do. */
  readonly rated: LinkRate;
  /** What it last trained to. */
  active: LinkRate;
  pulled: boolean;
  degradedTo: Partial<LinkRate> | undefined;
}

export function connect(a: Port, b: Port, rated: LinkRate): void {
  a.farEnd = b;
  b.farEnd = a;
  a.cabling = b.cabling = { rated, active: rated, pulled: false, degradedTo: undefined };
  train(a);
}

export function disconnect(port: Port): void {
  port.farEnd = port.cabling = undefined;
  port.configure({ enabledRates: undefined });
}

export function supportedRates(port: Port): SupportedRates {
  return supportedMasks(port.cabling?.rated ?? DEFAULT_RATE);
}

export function enabledRates(port: Port): RateMasks {
  return port.settings.enabledRates ?? supportedRates(port);
}

/** Takes the link down, and trains it again if both ends and the cable allow. */
export function retrain(
  port: Port,
  state: Exclude<PhysicalState, 'linkUp'> = port.channel
    ? port.settings.linkDownDefaultState
    : downState(port),
): void {
  const peer = port.channel && port.farEnd;
  goDown(port, state);
  if (peer) {
    goDown(peer, peer.settings.linkDownDefaultState);
    port.node.linkChanged(port);
    peer.node.linkChanged(peer);
  } else {
    port.node.device?.portChanged?.(port);
  }
  train(port);
}

function downState({ physicalState }: Port): Exclude<PhysicalState, 'linkUp'> {
  return physicalState === 'linkUp' ? 'polling' : physicalState;
}

function goDown(port: Port, physicalState: PhysicalState): void {
  const { channel } = port;
  port.channel = undefined;
  port.thresholds = undefined;
  port.enter('down', physicalState);
  if (!channel) return;
  port.counters.linkDowns++;
  channel.close();
}

export function train(port: Port): void {
  const { farEnd: peer, cabling } = port;
  if (!peer || !cabling || cabling.pulled || !port.node.hasPower || !peer.node.hasPower) return;
  const states = [port.physicalState, peer.physicalState];
  if (!states.includes('polling') || states.includes('disabled')) return;
  const isLimited = cabling.degradedTo || port.settings.enabledRates || peer.settings.enabledRates;
  const rate = isLimited
    ? negotiate(enabledRates(port), enabledRates(peer), cabling.degradedTo ?? {})
    : cabling.rated;
  if (!rate) return;
  cabling.active = rate;
  for (const end of [port, peer]) {
    end.channel = new Channel(end, end.farEnd!, rate);
    end.enter('initialize', 'linkUp');
  }
  port.node.linkChanged(port);
  peer.node.linkChanged(peer);
}
