import type { FabricNode } from '../model.js';
import { guidOf } from '../topology/guid.js';
import { hold, releaseHolds } from './holds.js';
import type { Kind } from './kind.js';

export const powerOff: Kind<'powerOff'> = {
  prepare(site) {
    const node = site.wholeNode();
    return () => {
      node.switchOff();
      return hold(node, 'off', () => node.switchOn());
    };
  },
};

export const powerOn: Kind<'powerOn'> = {
  final: true,
  countsHits: true,
  prepare(site) {
    const node = site.wholeNode();
    return () => {
      if (!node.powered) site.hits++;
      releaseHolds(node, 'off');
      node.switchOn();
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
  prepare: (site, { description }) => replace(site.wholeNode(), 'description', description),
};

export const setSystemImageGuid: Kind<'setSystemImageGuid'> = {
  prepare: (site, { guid }) => replace(site.wholeNode(), 'systemImageGuid', guidOf(guid)!),
};
