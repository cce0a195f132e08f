import { isUp } from '../link/ports.js';
import { cablingOf, retrain, train } from '../link/training.js';
import type { ManagedPort } from '../management/managed.js';
import { DEFAULT_RATE, SPEEDS } from '../topology/rate.js';
import { FaultError, quote } from './fields.js';
import { hold, releaseHolds } from './holds.js';
import type { Kind, Undo } from './kind.js';
import { Site } from './site.js';

const cableAt = ({ links, row }: ManagedPort) => cablingOf(links, row);

function setPulled({ links, row }: ManagedPort, pulled: boolean): void {
  const cabling = cablingOf(links, row);
  if (!cabling || cabling.pulled === pulled) return;
  cabling.pulled = pulled;
  if (isUp(links, row)) retrain(links, row);
  else train(links, row);
}

function pull(port: ManagedPort): Undo | undefined {
  const cabling = cableAt(port);
  setPulled(port, true);
  return cabling && hold(cabling, 'pulled', () => setPulled(port, false));
}

export const pullCable: Kind<'pullCable'> = {
  prepare(site) {
    const port = site.cabledPort();
    return () => pull(port);
  },
};

export const plugCable: Kind<'plugCable'> = {
  final: true,
  countsHits: true,
  prepare(site) {
    const port = site.cabledPort();
    return () => {
      const cabling = cableAt(port);
      if (!cabling?.pulled) return undefined;
      site.hits++;
      releaseHolds(cabling, 'pulled');
      setPulled(port, false);
      return undefined;
    };
  },
};

export const flap: Kind<'flap'> = {
  prepare(site, { downNs, upNs, times }) {
    const port = site.cabledPort();
    return () => {
      let changes = 0;
      let plug: Undo | undefined;
      const change = (): void => {
        const pulled = changes++ % 2 === 0;
        if (changes < 2 * times) timer.start(pulled ? downNs : upNs);
        if (pulled) plug = pull(port);
        else plug?.();
      };
      const timer = site.fabric.clock.timer(change);
      change();
      return () => {
        timer.stop();
        plug?.();
      };
    };
  },
};

export const degrade: Kind<'degrade'> = {
  prepare(site, { width, speed }) {
    const port = site.cabledPort();
    const cabling = cableAt(port)!;
    const { rated } = cabling;
    if (!width && !speed) throw new FaultError('it needs a width or a speed');
    if (
      (width && width > rated.width) ||
      (speed && SPEEDS.get(speed)!.gbps > SPEEDS.get(rated.speed)!.gbps)
    ) {
      const wanted = `${width ?? rated.width}x${speed ?? rated.speed}`;
      throw new FaultError(
        `the link is ${rated.width}x${rated.speed}, so it cannot fall to ${wanted}`,
      );
    }
    return () => {
      const limit = { ...cabling.degradedTo, ...(width && { width }), ...(speed && { speed }) };
      cabling.degradedTo = limit;
      retrain(port.links, port.row);
      return () => {
        if (cabling.degradedTo !== limit) return;
        cabling.degradedTo = undefined;
        retrain(port.links, port.row);
      };
    };
  },
};

export const addCable: Kind<'addCable'> = {
  final: true,
  prepare(site, { to, width, speed, afterNs }) {
    const ends = [site.port(), new Site(site.fabric, to).port()] as const;
    if (ends[0] === ends[1]) throw new FaultError('a cable cannot join a port to itself');
    for (const end of ends) {
      const [{ number, node }, cabling] = [end, cableAt(end)];
      // One that starts later takes the place of whatever cables it finds.
      const isTaken = cabling && !cabling.pulled && afterNs === undefined;
      if (number > 0 && !isTaken) continue;
      const reason = isTaken ? 'already has a cable' : 'takes no cable';
      throw new FaultError(`port ${number} of ${quote(node.description)} ${reason}`);
    }
    return () => {
      const like = (cableAt(ends[0]) ?? cableAt(ends[1]))?.rated ?? DEFAULT_RATE;
      for (const port of ends) setPulled(port, true);
      site.fabric.recable(...ends, { width: width ?? like.width, speed: speed ?? like.speed });
      return undefined;
    };
  },
};
