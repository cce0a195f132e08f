import { GuidInfo, PKeyTable, SlToVlMappingTable, VlArbitrationTable } from '@ibkit/mad';
import { ARBITRATION_CAP, type ArbitrationTables, DATA_VL_CAP } from '../link/settings.js';
import { reconfigure } from '../link/training.js';
import { P_KEY_CAP } from '../switch/port-rules.js';
import type { Attribute, AttributeRequest } from './attribute.js';
import type { ManagedPort } from './managed.js';

const P_KEYS_PER_BLOCK = 32;
const SERVICE_LEVELS = 16;

/** An end node has only the tables of the port that is asked, whatever the modifier says. */
function subject({ port }: AttributeRequest, number: number): ManagedPort | undefined {
  return port.node.tables ? port.node.port(number) : port;
}

/** An attribute whose modifier may name a table that does not exist. */
function table<Place>(
  locate: (request: AttributeRequest) => Place | undefined,
  get: (place: Place, packet: Uint8Array, at: number) => void,
  set: (place: Place, packet: Uint8Array, at: number) => void,
): Attribute {
  const served = (action: typeof get) => (request: AttributeRequest) => {
    const place = locate(request);
    if (place) action(place, request.packet, request.at);
    return place !== undefined;
  };
  return { get: served(get), set: served(set) };
}

export const guidInfo: Attribute = table(
  ({ port, modifier }) => (modifier === 0 ? port.endPort : undefined),
  (port, packet, at) => GuidInfo.encode({ guids: [...port.guids] }, packet, at),
  (port, packet, at) => {
    const guids = GuidInfo.get.guids(packet, at);
    port.configure({ aliasGuids: guids.slice(1, guids.findLastIndex(Boolean) + 1) });
    port.node.device?.portConfigured?.(port, 'guids');
  },
);

export const pKeyTable: Attribute = table(
  (request) => {
    const port = subject(request, request.modifier >>> 16);
    const first = (request.modifier & 0xffff) * P_KEYS_PER_BLOCK;
    return port && first < P_KEY_CAP ? { port, first } : undefined;
  },
  ({ port, first }, packet, at) => {
    PKeyTable.encode({ pKeys: port.pKeys.slice(first, first + P_KEYS_PER_BLOCK) }, packet, at);
  },
  ({ port, first }, packet, at) => {
    const pKeys = Array.from({ length: P_KEY_CAP }, (_, index) => port.pKeys[index] ?? 0);
    pKeys.splice(first, P_KEYS_PER_BLOCK, ...PKeyTable.get.pKeys(packet, at));
    port.pKeys = pKeys;
  },
);

export const slToVlMappingTable: Attribute = table(
  (request) => {
    const port = subject(request, request.modifier & 0xff);
    const inPort = request.port.node.tables ? (request.modifier >>> 8) & 0xff : 0;
    return port && inPort <= port.node.spec.portCount ? { port, inPort } : undefined;
  },
  ({ port, inPort }, packet, at) => {
    const vls = Array.from({ length: SERVICE_LEVELS }, (_, sl) => port.vlFor(sl, inPort));
    SlToVlMappingTable.encode({ vls }, packet, at);
  },
  ({ port, inPort }, packet, at) => {
    const vls = SlToVlMappingTable.get.vls(packet, at);
    const slToVl = [...(port.rules.of(port.row).slToVl ?? [])];
    // A switch has a table for each pair of ports, and they are nearly always alike.
    slToVl[inPort] = slToVl.find((known) => known?.every((vl, sl) => vl === vls[sl])) ?? vls;
    port.rules.change(port.row, { slToVl });
    port.node.device?.portConfigured?.(port, 'slToVl');
  },
);

const EVEN_SHARES: ArbitrationTables = {
  high: Array.from({ length: ARBITRATION_CAP }, () => ({ vl: 0, weight: 0 })),
  low: Array.from({ length: ARBITRATION_CAP }, (_, i) => ({ vl: i % DATA_VL_CAP, weight: 64 })),
};

const PRIORITY_OF_BLOCK: Readonly<Record<number, keyof ArbitrationTables>> = {
  1: 'low',
  3: 'high',
};

export const vlArbitrationTable: Attribute = table(
  (request) => {
    const port = subject(request, request.modifier & 0xffff);
    const priority = PRIORITY_OF_BLOCK[request.modifier >>> 16];
    const tables = port?.links.settings.of(port.row).arbitration ?? EVEN_SHARES;
    return port && priority && { port, priority, tables };
  },
  ({ tables, priority }, packet, at) => {
    VlArbitrationTable.encode({ entries: [...tables[priority]] }, packet, at);
  },
  ({ port: { links, row }, tables, priority }, packet, at) => {
    const entries = VlArbitrationTable.get.entries(packet, at).slice(0, ARBITRATION_CAP);
    links.settings.change(row, { arbitration: { ...tables, [priority]: entries } });
    reconfigure(links, row);
  },
);
