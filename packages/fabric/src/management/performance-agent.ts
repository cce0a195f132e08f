// The performance management agent (IBA 16.1).
import type { Layout } from '@ibkit/codec';
import {
  ClassPortInfo,
  CommonAttribute,
  MadHeader,
  MadStatus,
  Method,
  SMP_DATA_OFFSET,
} from '@ibkit/mad';
import { COUNTER_ATTRIBUTES, type CounterAttribute } from './counter-attributes.js';
import { type AnyCounter, counterValue, setCounterValue } from './counter-views.js';
import { RESPONSE_TIME } from './listeners.js';
import type { ManagedPort } from './managed.js';

/** The attribute starts where it does in an SMP. */
const AT = SMP_DATA_OFFSET;
const ALL_PORTS = 0xff;

const CAPABILITIES = {
  allPortSelect: 1 << 8,
  extendedWidth: 1 << 9,
  portXmitWait: 1 << 12,
  qp1Dropped: 1 << 15,
};
const EXTENDED_ERROR_COUNTERS = 1 << 1;

type Selects = Record<'portSelect' | 'counterSelect' | 'counterSelect2', number>;

/** Puts the answer to a request in its place, and returns the status. */
export function servePerformance(mad: Uint8Array, port: ManagedPort): number {
  const { baseVersion, classVersion, method, attributeId } = MadHeader.decode(mad);
  if (baseVersion !== 1 || classVersion !== 1) return MadStatus.badVersion;
  if (method !== Method.get && method !== Method.set) return MadStatus.unsupportedMethod;
  const attribute = COUNTER_ATTRIBUTES[attributeId];
  if (attribute) return serveCounters(attribute, mad, port, method === Method.set);
  if (attributeId !== CommonAttribute.classPortInfo || method !== Method.get) {
    return MadStatus.unsupportedAttribute;
  }
  const info = {
    baseVersion,
    classVersion,
    capabilityMask: Object.values(CAPABILITIES).reduce((mask, bit) => mask | bit),
    capabilityMask2: EXTENDED_ERROR_COUNTERS,
    respTimeValue: RESPONSE_TIME,
  };
  ClassPortInfo.encode(info, mad.fill(0, AT), AT);
  return MadStatus.ok;
}

function serveCounters(
  { view, layout, selects }: CounterAttribute,
  mad: Uint8Array,
  asked: ManagedPort,
  isSet: boolean,
): number {
  const { portSelect, counterSelect, counterSelect2 } = layout.decode(mad, AT) as Selects;
  const ports = selectPorts(asked, portSelect);
  if (!ports) return MadStatus.invalidValue;

  const values: Record<string, number | bigint> = { portSelect, counterSelect, counterSelect2 };
  for (const [i, names] of selects.entries()) {
    const mask = i === 0 ? counterSelect : counterSelect2;
    for (const [bit, name] of names.entries()) {
      if (!name) continue;
      let sum = 0n;
      for (const port of ports) {
        if (isSet && mask & (1 << bit)) setCounterValue(port, name, 0n, view);
        sum += counterValue(port, view, name);
      }
      values[name] = saturated(layout, name, sum);
    }
  }
  layout.encode(values, mad.fill(0, AT), AT);
  return MadStatus.ok;
}

/** On an end node, port 0 means the one that is asked. */
function selectPorts(asked: ManagedPort, portSelect: number): readonly ManagedPort[] | undefined {
  const { node } = asked;
  if (portSelect === ALL_PORTS) return node.ports;
  const port = portSelect === 0 ? asked : node.port(portSelect);
  return port && [port];
}

function saturated({ fields }: Layout, name: AnyCounter, value: bigint): number | bigint {
  const { bits } = fields.find((placed) => placed.name === name)!.field;
  const most = (1n << BigInt(bits)) - 1n;
  const kept = value > most ? most : value;
  return bits > 32 ? kept : Number(kept);
}
