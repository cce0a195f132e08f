import { constants } from 'node:os';
import { ControlRequest, ControlResponse } from '../protocol/control.js';
import { ProtocolError } from '../protocol/frames.js';
import { Refused } from '../protocol/message.js';
import type { Service } from '../server/session.js';

const MAX_REQUEST_BYTES = 2 ** 20;

export function controlService(answer: (request: unknown) => Promise<unknown>): Service {
  return (session) =>
    session.on(ControlRequest, ({ id }, tail, channel) => {
      if (tail.length > MAX_REQUEST_BYTES) throw new ProtocolError('a request is over 1 MiB');
      answer(JSON.parse(tail.toString()))
        .then((response) => Buffer.from(JSON.stringify(response ?? null)))
        .then(
          (json) => channel.send(ControlResponse, { id }, json),
          (error) => {
            const reason = Buffer.from(error instanceof Error ? error.message : String(error));
            channel.send(Refused, { error: constants.errno.EINVAL }, reason);
          },
        );
    });
}
