import { serve } from '@ibkit/emulator';
import { expect, onTestFinished } from 'vitest';
import { eventually, programsOn } from '#oracle';

/** The diagnostics wait one second for an answer, which a loaded machine may not manage. */
export const PATIENT = '-t 30000';

/** A live subnet for one test, and the means to run real programs on it. */
export async function liveSubnet(options = {}) {
  const live = await serve({ topology: 'fat-tree:4x2', ...options });
  onTestFinished(() => live.close());
  const { fabric } = live.subnet;
  const programs = programsOn(live.environment);
  return {
    ...programs,
    fabric,
    socket: live.environment.IBKIT_SOCKET,
    control: (request) => live.control(request),
    fault: (fault) => live.control({ command: 'fault', fault }),
    /** One of infiniband-diags. */
    tool: (command, variables?) =>
      programs.run(command.replace(/^\S+/, `$& ${PATIENT}`), variables),
    lid: (name) => fabric.findNode(name).ports[0].endPort.lid,
    async traffic(traffic = {}) {
      await live.control({ command: 'startTraffic', traffic });
      return live.control({ command: 'awaitTraffic' });
    },
    allActive: () =>
      eventually(async () => {
        const { activeLinks, upLinks } = await live.control({ command: 'status' });
        expect(activeLinks).toBe(upLinks);
      }),
  };
}

/** The same, brought up by an OpenSM that stays. */
export async function underOpensm(flags = '', settings = '', options = {}) {
  const live = await liveSubnet({ ...options, sm: 'none' });
  const sm = live.opensm(flags, settings);
  await sm.logs('SUBNET UP');
  return { ...live, sm };
}

/** The `Name:....value` lines that the diagnostics print. */
export function fieldsOf(text) {
  return Object.fromEntries(
    Array.from(text.matchAll(/^\s*(\w[\w ]*):?\.{2,}(.*)$/gm), (match) => match.slice(1)),
  );
}
