// Judges the routes in a fabric's switches, read back by SMP, with none of the routing's own code.
import { isAggregationNode } from '@ibkit/fabric';
import { DirectedSmp, Method, MgmtClass, SmpAttribute } from '@ibkit/mad';

const isSwitch = ({ spec }) => spec.kind === 'switch';
const isUp = ({ peer, state }) => peer && state !== 'down';

export function readTable(node, topLid) {
  const table = new Uint8Array((topLid | 63) + 1);
  const stop = node.smps.listen((mad) => {
    table.set(DirectedSmp.get.data(mad), 64 * DirectedSmp.get.attributeModifier(mad));
  });
  const request = {
    baseVersion: 1,
    classVersion: 1,
    mgmtClass: MgmtClass.directedSmp,
    method: Method.get,
    attributeId: SmpAttribute.linearForwardingTable,
    drSlid: 0xffff,
    drDlid: 0xffff,
  };
  for (let block = 0; block <= topLid >> 6; block++) {
    node.smps.send(node.port(0), DirectedSmp.encode({ ...request, attributeModifier: block }));
  }
  node.fabric.clock.run();
  stop();
  return table;
}

export function hasCycle(waitsFor) {
  const waiters = new Map();
  for (const nexts of waitsFor.values())
    for (const next of nexts) waiters.set(next, (waiters.get(next) ?? 0) + 1);
  const free = [...waitsFor.keys()].filter((port) => !waiters.has(port));
  for (const port of free) {
    for (const next of waitsFor.get(port) ?? []) {
      waiters.set(next, waiters.get(next) - 1);
      if (waiters.get(next) === 0) free.push(next);
    }
  }
  return [...waiters.values()].some((count) => count > 0);
}

function hopsFrom(start) {
  const hops = new Map([[start, 0]]);
  for (const [node, count] of hops) {
    for (const { peer } of node.ports.filter(isUp))
      if (isSwitch(peer.node) && !hops.has(peer.node)) hops.set(peer.node, count + 1);
  }
  return hops;
}

/**
 * Walks from every switch to every LID, as far as links that are up connect them to the subnet
 * manager. Throws if a walk does not arrive, unless the tables are `given`.
 */
export function judgeRoutes(fabric, given = undefined) {
  const home = fabric.nodes.flatMap(({ ports }) => ports).find(({ isSm }) => isSm);
  const switches = [...hopsFrom(home.node).keys()].filter(isSwitch);
  const links = switches.flatMap(({ ports }) =>
    ports.filter(isUp).flatMap((port) => [port, port.peer]),
  );
  const ends = [
    ...switches.map((node) => node.port(0)),
    ...links.filter(({ node }) => !isSwitch(node)),
  ];
  const topLid = Math.max(...ends.map(({ lid }) => lid));
  const tables = given ?? new Map(switches.map((node) => [node, readTable(node, topLid)]));
  const hosts = new Set(
    ends.filter(({ node }) => !isSwitch(node) && !isAggregationNode(node.spec.description)),
  );
  const waitsFor = new Map();
  /** For each port between switches: the pairs of hosts whose route leaves by it. */
  const loads = new Map();
  let detours = 0;

  for (const start of switches) {
    const senders = start.ports.filter(({ peer }) => hosts.has(peer)).length;
    const shortest = hopsFrom(start);
    for (const end of ends) {
      const path = [];
      let out = start.port(tables.get(start)[end.lid]);
      while (out !== end && out?.peer !== end) {
        if (!tables.has(out?.peer?.node) || !isUp(out) || path.push(out) > switches.length) {
          if (given) break;
          throw new Error(`LID ${end.lid} is lost`);
        }
        out = out.peer.node.port(tables.get(out.peer.node)[end.lid]);
      }
      for (const [i, port] of path.entries()) {
        if (path[i + 1]) waitsFor.set(port, (waitsFor.get(port) ?? new Set()).add(path[i + 1]));
        if (hosts.has(end)) loads.set(port, (loads.get(port) ?? 0) + senders);
      }
      if (senders && hosts.has(end) && path.length > shortest.get(out?.node)) detours++;
    }
  }
  return { creditLoop: hasCycle(waitsFor), detours, loads, links, tables };
}
