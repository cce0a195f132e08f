import { symbolTimeNs } from '../link/rate.js';
import { reportPortError } from '../link/thresholds.js';
import type { Port } from '../port.js';
import { DATA_VL_CAP, type PortDefects } from '../ports/settings.js';
import { optional, whole } from './fields.js';
import type { Kind, Undo } from './kind.js';

/** How long a port waits for a flow control packet before it gives up on its peer. */
const WATCHDOG_SYMBOLS = 400_000;

export const withholdCredits: Kind<'withholdCredits'> = {
  fields: { vl: optional(whole(0, DATA_VL_CAP - 1)) },
  prepare(site, { vl }) {
    const port = site.cabledPort();
    const lanes = vl === undefined ? Array.from({ length: DATA_VL_CAP }, (_, lane) => lane) : [vl];
    const grant = (blocks: number | undefined): void => {
      for (const lane of lanes) port.overrideCredits(lane, blocks);
    };
    return () => {
      grant(0);
      return () => grant(undefined);
    };
  },
};

function give(port: Port, defect: keyof PortDefects): Undo {
  port.defects = { ...port.defects, [defect]: true };
  return () => {
    port.defects = { ...port.defects, [defect]: false };
  };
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
  prepare(site) {
    const port = site.cabledPort();
    return () => give(port, 'overruns');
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
