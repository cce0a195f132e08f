// What a subnet manager would do for the two ends of the exerciser's cable.
import { MAX_UNICAST_LID } from '@ibkit/packet';
import { LinkState, TrainingState } from '../constants.js';
import { integer } from '../conversions.js';
import { fail } from '../error.js';
import type { LinkControl } from '../exerciser/link-control.js';
import type { OwnAgent } from './own-agent.js';
import type { Peer } from './peer.js';

const { LINKSTATE_DOWN, LINKSTATE_INIT, LINKSTATE_ARM, LINKSTATE_ACTIVE } = LinkState;

/** Walks both ends to a state, one step at a time, from Initialize if the link is down or past it. */
export function negotiate(link: LinkControl, peer: Peer, state: number): void {
  const target = integer('state', state, LINKSTATE_INIT, LINKSTATE_ACTIVE, 'LinkState');
  if (link.state === LINKSTATE_DOWN || link.state > target)
    link.setTrainingState(TrainingState.TRAINSTATE_POLL);
  for (let next: number = LINKSTATE_ARM; next <= target; next++) {
    if (link.state < next) link.setState(next);
    if (peer.portInfo().Get('PortState') < next) peer.setPortInfo({ PortState: next });
  }
}

export function assignLids(agent: OwnAgent, peer: Peer, forOwn: number, forPeer: number): void {
  const lid = integer('own', forOwn, 1, MAX_UNICAST_LID);
  const peerLid = integer('peer', forPeer, 1, MAX_UNICAST_LID);
  if (peerLid === lid) fail('E_RANGE', `peer: LID ${lid} is the exerciser's own`);
  peer.assignLid(peerLid, lid);
  agent.setPortInfo({ LID: lid, LMC: 0 });
}
