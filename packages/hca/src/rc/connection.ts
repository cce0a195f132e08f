import type { Port } from '@ibkit/fabric';
import type { PacketHeaders } from '@ibkit/packet';
import type { CompletionWriter } from '../engine/completion-writer.js';
import type { Engine } from '../engine/engine.js';
import type { Transmitter } from '../engine/transmitter.js';
import type { WorkRings } from '../work.js';

/** What a queue pair is made with. */
export interface QpContext {
  readonly engine: Engine;
  readonly qpn: number;
  readonly port: Port;
  readonly domain: unknown;
  readonly rings: WorkRings;
  readonly sendCompletions: CompletionWriter;
  readonly receiveCompletions: CompletionWriter;
}

/** What it is connected with. Timeouts and retry counts are in the specification's codes. */
export interface ConnectionAttributes {
  readonly remoteLid: number;
  readonly remoteQpn: number;
  readonly sendPsn: number;
  readonly receivePsn: number;
  readonly sl: number;
  readonly mtu: number;
  readonly timeout: number;
  readonly retryCount: number;
  readonly rnrRetryCount: number;
  readonly minRnrTimer: number;
  readonly maxOutstandingReads: number;
}

/** What the two halves of a connected queue pair share. */
export class Connection {
  readonly transmitter: Transmitter;

  constructor(
    readonly context: QpContext,
    readonly attributes: ConnectionAttributes,
    /** Takes the queue pair to the error state, which flushes both halves. */
    readonly fail: () => void,
  ) {
    this.transmitter = context.engine.transmitter(context.port, attributes.sl);
  }

  headers(
    opcode: number,
    psn: number,
    ackRequest: boolean,
    reth?: PacketHeaders['reth'],
    aeth?: PacketHeaders['aeth'],
  ): PacketHeaders {
    const { sl, remoteLid, remoteQpn } = this.attributes;
    return {
      lrh: { vl: this.transmitter.vl, sl, dlid: remoteLid, slid: this.context.port.lid },
      // With no alternate path, a connection is always in the migrated state.
      bth: { opcode, migReq: true, destQp: remoteQpn, ackRequest, psn },
      reth,
      aeth,
    };
  }
}
