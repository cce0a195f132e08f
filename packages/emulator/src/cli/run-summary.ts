import { printable } from '@ibkit/codec';
import type { LinkLoad, PortName } from '../traffic/link-loads.js';
import type { RunReport } from './run-report.js';

const LABEL_WIDTH = 12;

export function summarize(source: string, { topology, subnet, traffic }: RunReport): string {
  const parts = [counted(topology.switches, 'switch', 'switches'), counted(topology.hosts, 'host')];
  if (topology.routers > 0) parts.push(counted(topology.routers, 'router'));
  const links = `${subnet.activeLinks} of ${counted(topology.links, 'link')} active`;
  const rows = [
    ['Fabric', `${source}: ${parts.join(', ')}, ${counted(topology.links, 'link')}`],
    [
      'Bring-up',
      `${counted(subnet.lids, 'LID')}, ${links}, ${subnet.smps} SMPs in ${time(subnet.bringUpNs)}`,
    ],
    ...(traffic.flows > 0 ? trafficRows(traffic) : []),
  ];
  return rows.map(([label, text]) => label!.padEnd(LABEL_WIDTH) + printable(text!)).join('\n');
}

function trafficRows(traffic: RunReport['traffic']): string[][] {
  const { pattern, operation, flows, count, size, posted, completed, corrupted } = traffic;
  const outcome = [
    `${completed} of ${posted} completed`,
    ...Object.entries(traffic.errors).map(([status, failed]) => `${failed} failed (${status})`),
    ...(corrupted > 0 ? [`${corrupted} with wrong bytes`] : []),
    `${bytes(traffic.verifiedBytes)} verified`,
    `${counted(traffic.dropped, 'packet')} dropped`,
    `${traffic.retransmits} resent`,
  ];
  const latencies = Object.entries(traffic.latencyNs).map(([name, ns]) => `${name} ${time(ns)}`);
  return [
    [
      'Traffic',
      `${pattern}: ${counted(flows, 'flow')} of ${counted(count, operation)} of ${bytes(size)}`,
    ],
    ['Result', outcome.join(', ')],
    [
      'Throughput',
      `${figure(traffic.throughputGbps)} Gb/s in all, over ${time(traffic.durationNs)}`,
    ],
    ['Latency', latencies.join(', ')],
    ...traffic.busiestLinks.map((link, i) => [i === 0 ? 'Busiest' : '', describeLink(link)]),
  ];
}

function describeLink({ from, to, rate, utilization }: LinkLoad): string {
  const end = ({ description, id, port }: PortName): string => `${description || id} [${port}]`;
  return `${Math.round(100 * utilization)}% of ${rate}: ${end(from)} -> ${end(to)}`;
}

function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** Three significant digits, or all that stand before the point. */
function figure(value: number): number {
  return value >= 100 ? Math.round(value) : Number(value.toPrecision(3));
}

function scaled(value: number, step: number, units: string[]): string {
  const power = Math.max(
    0,
    units.findLastIndex((_, i) => value >= step ** i),
  );
  return `${figure(value / step ** power)} ${units[power]}`;
}

const time = (ns: number): string => scaled(ns, 1000, ['ns', 'µs', 'ms', 's']);
const bytes = (count: number): string => scaled(count, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
