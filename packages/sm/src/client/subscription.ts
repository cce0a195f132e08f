import { checkKeys, type KeyTable } from '@ibkit/codec';
import { CommonAttribute, decodeNotice, InformInfo, Method, type Notice } from '@ibkit/mad';
import { ANY, ANY_PRODUCER } from '../sa/notices.js';
import { sameBytes } from '../subnet/bytes.js';
import type { Requests } from './requests.js';
import type { Subscription, TrapFilter } from './types.js';

const INFORM_INFO = { layout: InformInfo, id: CommonAttribute.informInfo };
const FILTER_KEYS: KeyTable<TrapFilter> = { trapNumber: 0, issuerLid: 0 };

export function subscribe(
  requests: Requests,
  filter: TrapFilter,
  listener: ((notice: Notice) => void) | undefined,
): Subscription {
  checkKeys('subscribe', filter, FILTER_KEYS);
  const { trapNumber = ANY, issuerLid = ANY } = filter;
  const { subscribers, port } = requests.station;
  const fields = {
    lidRangeBegin: issuerLid,
    lidRangeEnd: issuerLid === ANY ? 0 : issuerLid,
    isGeneric: 1,
    type: ANY,
    trapNumber,
    qpn: 1,
    producerType: ANY_PRODUCER,
  };
  const notices: Notice[] = [];
  const subscriber = {
    informInfo: InformInfo.encode(fields),
    hear(bytes: Uint8Array): void {
      const notice = decodeNotice(bytes);
      notices.push(notice);
      // As an event of its own, so that it is free to send requests.
      if (listener) port.node.fabric.clock.after(0, () => listener(notice));
    },
  };

  // A report can overtake the response.
  subscribers.add(subscriber);
  try {
    requests.administration(Method.set, INFORM_INFO, { ...fields, subscribe: 1 });
  } catch (error) {
    subscribers.delete(subscriber);
    throw error;
  }
  function cancel(): void {
    if (!subscribers.delete(subscriber)) return;
    // To the administrator, a port's equal subscriptions are one.
    if ([...subscribers].some((other) => sameBytes(other.informInfo, subscriber.informInfo)))
      return;
    requests.administration(Method.set, INFORM_INFO, fields);
  }
  return { notices, cancel };
}
