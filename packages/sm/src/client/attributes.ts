import type { Layout } from '@ibkit/codec';
import * as mad from '@ibkit/mad';

/** The layout of each attribute that a node's agent may have, by its name. */
export interface SmpAttributes {
  nodeDescription: typeof mad.NodeDescription;
  nodeInfo: typeof mad.NodeInfo;
  switchInfo: typeof mad.SwitchInfo;
  guidInfo: typeof mad.GuidInfo;
  portInfo: typeof mad.PortInfo;
  pKeyTable: typeof mad.PKeyTable;
  slToVlMappingTable: typeof mad.SlToVlMappingTable;
  vlArbitrationTable: typeof mad.VlArbitrationTable;
  linearForwardingTable: typeof mad.LinearForwardingTable;
  randomForwardingTable: typeof mad.RandomForwardingTable;
  multicastForwardingTable: typeof mad.MulticastForwardingTable;
  smInfo: typeof mad.SmInfo;
  vendorDiag: typeof mad.VendorDiag;
  ledInfo: typeof mad.LedInfo;
  mlnxExtPortInfo: typeof mad.MlnxExtPortInfo;
}

/** The layout of each record that the administrator has, by its name. */
export interface SaRecords {
  classPortInfo: typeof mad.ClassPortInfo;
  nodeRecord: typeof mad.NodeRecord;
  portInfoRecord: typeof mad.PortInfoRecord;
  switchInfoRecord: typeof mad.SwitchInfoRecord;
  linkRecord: typeof mad.LinkRecord;
  linearForwardingTableRecord: typeof mad.LinearForwardingTableRecord;
  smInfoRecord: typeof mad.SmInfoRecord;
  pathRecord: typeof mad.PathRecord;
  mcMemberRecord: typeof mad.McMemberRecord;
  serviceRecord: typeof mad.ServiceRecord;
  informInfoRecord: typeof mad.InformInfoRecord;
}

const SA_IDS = { ...mad.SaAttribute, classPortInfo: mad.CommonAttribute.classPortInfo };

function lookUp(
  name: string,
  ids: Readonly<Record<string, number>>,
  kind: string,
): { layout: Layout; id: number } {
  const layout = mad.LAYOUTS.find((known) => known.name === name);
  if (layout && Object.hasOwn(ids, name)) return { layout, id: ids[name]! };
  throw new RangeError(`${name} is not ${kind}; there are ${Object.keys(ids).join(', ')}`);
}

export function smpAttribute(name: keyof SmpAttributes): { layout: Layout; id: number } {
  const { notice: _, ...ids } = mad.SmpAttribute;
  return lookUp(name, ids, 'an attribute');
}

export function saRecord(name: keyof SaRecords): { layout: Layout; id: number } {
  return lookUp(name, SA_IDS, 'a record');
}
