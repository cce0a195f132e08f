import { LINK_LOCAL_PREFIX } from '@ibkit/packet';
import { guidOf } from '../guid.js';
import { retrain, train } from '../link/training.js';
import { clearCounters } from '../management/counter-views.js';
import type { FabricNode } from '../node.js';
import type { Port } from '../port.js';
import { DATA_VL_CAP, MTU_CAP, POWER_ON_SETTINGS } from '../ports/settings.js';
import { text } from './fields.js';
import { hold, releaseHolds } from './holds.js';
import type { Kind } from './kind.js';

function switchOff(node: FabricNode): void {
  if (!node.hasPower) return;
  node.hasPower = false;
  node.ledOn = false;
  node.traps.clear();
  node.relay?.reset();
  for (const port of node.ports) forget(port);
  for (const port of node.ports) {
    if (port.number > 0) retrain(port, 'polling');
    else if (node.spec.enhancedPort0) port.enter('initialize', 'linkUp');
  }
}

/** What the software on the node has announced stays, since that software does too. */
function forget(port: Port): void {
  port.lid = port.lmc = port.smLid = port.smSl = 0;
  port.gidPrefix = LINK_LOCAL_PREFIX;
  port.mtuCode = MTU_CAP;
  port.dataVls = DATA_VL_CAP;
  const { capabilities } = port.settings;
  port.settings = POWER_ON_SETTINGS;
  port.configure({ capabilities });
}

function switchOn(node: FabricNode): void {
  if (node.hasPower) return;
  node.hasPower = true;
  for (const port of node.ports) clearCounters(port);
  for (const port of node.ports) train(port);
}

export const powerOff: Kind<'powerOff'> = {
  prepare(site) {
    const node = site.wholeNode();
    return () => {
      switchOff(node);
      return hold(node, 'off', () => switchOn(node));
    };
  },
};

export const powerOn: Kind<'powerOn'> = {
  final: true,
  countsHits: true,
  prepare(site) {
    const node = site.wholeNode();
    return () => {
      if (!node.hasPower) site.hits++;
      releaseHolds(node, 'off');
      switchOn(node);
      return undefined;
    };
  },
};

function replace<Name extends 'description' | 'systemImageGuid'>(
  node: FabricNode,
  name: Name,
  value: FabricNode[Name],
) {
  return () => {
    const old = node[name];
    node[name] = value;
    return () => {
      node[name] = old;
    };
  };
}

export const rename: Kind<'rename'> = {
  fields: { description: text },
  prepare: (site, { description }) => replace(site.wholeNode(), 'description', description),
};

export const setSystemImageGuid: Kind<'setSystemImageGuid'> = {
  fields: {
    guid: {
      expected: 'a GUID as text, such as "0x0002c9030001e3f1"',
      accepts: (value) => guidOf(value) !== undefined,
    },
  },
  prepare: (site, { guid }) => replace(site.wholeNode(), 'systemImageGuid', guidOf(guid)!),
};
