import { RESPONSE_BIT } from '@ibkit/mad';
import { duration } from '../conversions.js';
import { instance } from '../deletable.js';
import type { Exerciser } from '../exerciser/exerciser.js';
import { IGCMADPacket, type IGCPacket } from '../packets/packets.js';

/** Sends a script's MAD just as it was built, once, and picks its response out of what arrives. */
export class MadRequester {
  #transactions = 0;

  request(
    { transmitter, receiver, context }: Exerciser,
    packet: IGCMADPacket,
    timeoutNs: number,
  ): IGCMADPacket | undefined {
    const request = instance('packet', packet, IGCMADPacket).Clone();
    duration('timeoutNs', timeoutNs);
    if (request.Get('MAD_TransactionID') === 0n)
      request.Set('MAD_TransactionID', ++this.#transactions);
    let response: IGCMADPacket | undefined;
    const claim = (arrived: IGCPacket): boolean => {
      if (response || !(arrived instanceof IGCMADPacket) || !answers(arrived, request))
        return false;
      response = arrived;
      return true;
    };
    let isUnsent: boolean;
    receiver.claims.add(claim);
    try {
      transmitter.send(request.draft);
      context.events.waitUntil(timeoutNs, () => response !== undefined);
    } finally {
      receiver.claims.delete(claim);
      isUnsent = transmitter.withdraw(request.draft);
    }
    if (isUnsent)
      context.warn(
        `a MADRequest got no answer because it never left: ${transmitter.obstacleTo(request.draft)}`,
      );
    return response;
  }
}

function answers(response: IGCMADPacket, request: IGCMADPacket): boolean {
  return (
    (response.Get('MAD_Method') & RESPONSE_BIT) !== 0 &&
    response.Get('MAD_MgmtClass') === request.Get('MAD_MgmtClass') &&
    response.Get('MAD_TransactionID') === request.Get('MAD_TransactionID')
  );
}
