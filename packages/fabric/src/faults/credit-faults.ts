import { MANAGEMENT_VL } from '@ibkit/packet';
import { symbolTimeNs } from '../link/rate.js';
import { reportPortError } from '../link/thresholds.js';
import type { Port } from '../port.js';
import { DATA_VL_CAP, type PortDefects } from '../ports/settings.js';
import { optional, whole } from './fields.js';
import { hold } from './holds.js';
import type { Kind, Undo } from './kind.js';

/** How long a port waits for a flow control packet before it gives up on its peer. */
const WATCHDOG_SYMBOLS = 400_000;

export const withholdCredits: Kind<'withholdCredits'> = {
  fields: { vl: optional(whole(0, DATA_VL_CAP - 1)) },
  prepare(site, { vl }) {
    const port = site.cabledPort();
    const lanes = vl === undefined ? Array.from({ length: DATA_VL_CAP }, (_, lane) => lane) : [vl];
    return () => {
      const undos = lanes.map((lane) => {
        port.overrideCredits(lane, 0);
        return hold(port, `withholds VL ${lane}`, () => port.overrideCredits(lane, undefined));
      });
      return () => {
        for (const undo of undos) undo();
      };
    };
  },
};

function give(port: Port, defect: keyof PortDefects): Undo {
  port.defects = { ...port.defects, [defect]: true };
  return hold(port, defect, () => {
    port.defects = { ...port.defects, [defect]: false };
  });
}

export const ignoreCredits: Kind<'ignoreCredits'> = {
  prepare(site) {
    const port = site.cabledPort();
    return () => {
      const undo = give(port, 'ignoresCredits');
      for (const lane of port.channel?.dataLanes ?? []) {
        for (let frame = lane.head; frame; frame = frame.next) frame.ignoreCredits = true;
      }
      port.channel?.transmitNext();
      return undo;
    };
  },
};

export const overrun: Kind<'overrun'> = {
  countsHits: true,
  prepare(site) {
    const port = site.cabledPort();
    const peer = port.peer!;
    return () => {
      const undo = give(port, 'overruns');
      const unhook = peer.hook(({ vl }) => {
        if (vl !== MANAGEMENT_VL) site.hits++;
        return undefined;
      });
      return () => {
        unhook();
        undo();
      };
    };
  },
};

export const stopFlowControl: Kind<'stopFlowControl'> = {
  prepare(site) {
    const port = site.cabledPort();
    const peer = port.peer!;
    const { clock } = site.fabric;
    return () => {
      const undo = give(port, 'silent');
      // Credits are not packets here, so the peer's watchdog runs only when they are known to stop.
      const watchdog = clock.timer(() => {
        if (!peer.channel) return;
        peer.counters.linkErrorRecoveries++;
        if (peer.node.relay) reportPortError(peer, 131);
      });
      watchdog.start(WATCHDOG_SYMBOLS * symbolTimeNs(port.rate));
      return () => {
        watchdog.stop();
        undo();
        for (const lane of peer.channel?.dataLanes ?? []) lane.free(0, clock.now);
      };
    };
  },
};
