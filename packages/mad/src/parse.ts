import type { Layout } from '@ibkit/codec';
import type { Layer, PacketProblem } from '@ibkit/packet';
import { classOf, type ManagementClass } from './classes.js';
import { CmRequest, CmSidrRequest } from './cm.js';
import { CommonAttribute, MAD_SIZE, MadHeader, Method, MgmtClass, RESPONSE_BIT } from './header.js';
import { IpCmHeader, isIpService } from './ip-cm.js';
import { GenericSmpNotice, VendorNotice, VendorSmpNotice } from './notice.js';
import { RmppAck, RmppFlag, RmppHeader, RmppType } from './rmpp.js';
import { SA_DATA_OFFSET, SaHeader } from './sa.js';
import { DirectedSmp } from './smp.js';
import { describeStatus } from './status.js';
import { hexText } from './words.js';

/** What a MAD is, and where its parts lie. A number with no name is given in hexadecimal. */
export interface ParsedMad {
  /**
   * `mad`, then the class's headers, then the attribute, each only if all its bytes are there. Only
   * the records of a table repeat a name. `smp` spans the whole MAD, and `ipCm` lies in a request.
   */
  layers: Layer[];
  /** Such as `SubnAdm`. The three names are empty if the common header is cut off. */
  className: string;
  /** Such as `GetResp`. */
  methodName: string;
  /** Such as `PortInfo`. */
  attributeName: string;
  /** In words, unless it is 0. */
  status?: string;
  /** The first thing wrong with it. */
  problem?: PacketProblem;
}

const METHOD_NAMES = new Map<number, string>(
  Object.entries(Method).map(([name, method]) => [
    method,
    name[0]!.toUpperCase() + name.slice(1).replace('Response', 'Resp'),
  ]),
);

const FIRST_CLASS_METHOD = 0x10;
const RMPP_AT = MadHeader.size;

/** Finds the layouts of the MAD that `bytes` starts with, decoding none of them. Never throws. */
export function parseMad(bytes: Uint8Array): ParsedMad {
  const mad: ParsedMad = { layers: [], className: '', methodName: '', attributeName: '' };
  if (bytes.length < MAD_SIZE) {
    const message = `the MAD ends after ${bytes.length} of its ${MAD_SIZE} bytes`;
    mad.problem = { offset: bytes.length, message, truncated: true };
  }
  if (!addLayer(mad, bytes, 'mad', MadHeader, 0)) return mad;

  const mgmtClass = MadHeader.get.mgmtClass(bytes);
  const attributeId = MadHeader.get.attributeId(bytes);
  const ofClass = classOf(mgmtClass);
  const attribute = ofClass.attributes[attributeId];
  mad.className = ofClass.name;
  mad.methodName = methodName(MadHeader.get.method(bytes), mgmtClass);
  mad.attributeName = attribute?.[0] ?? hexText(attributeId, 4);
  const status = (mgmtClass === MgmtClass.directedSmp ? DirectedSmp : MadHeader).get.status(bytes);
  if (status !== 0) mad.status = describeStatus(status, mgmtClass);

  addClassHeaders(mad, bytes, ofClass);
  const layout = attribute?.[1];
  const at = ofClass.dataOffset;
  if (!layout || bytes.length <= at) return mad;
  if (ofClass.hasRmpp && RmppHeader.get.flags(bytes, RMPP_AT) & RmppFlag.active) {
    if (!isFirstSegment(bytes)) return mad;
    if (mgmtClass === MgmtClass.subnetAdministration && isTable(bytes)) {
      addRecords(mad, bytes, layout);
      return mad;
    }
  }
  addAttribute(mad, bytes, layout, at);
  return mad;
}

function methodName(method: number, mgmtClass: number): string {
  const isCommon = (method & ~RESPONSE_BIT) < FIRST_CLASS_METHOD;
  const isKnown = isCommon || mgmtClass === MgmtClass.subnetAdministration;
  return (isKnown && METHOD_NAMES.get(method)) || hexText(method, 2);
}

function addLayer(
  mad: ParsedMad,
  bytes: Uint8Array,
  name: string,
  layout: Layout,
  offset: number,
): boolean {
  const fits = offset + layout.size <= bytes.length;
  if (fits) mad.layers.push({ name, layout, offset });
  return fits;
}

function addClassHeaders(
  mad: ParsedMad,
  bytes: Uint8Array,
  { hasRmpp, header }: ManagementClass,
): void {
  if (hasRmpp && bytes.length >= RMPP_AT + RmppHeader.size) {
    const isAck = RmppHeader.get.rmppType(bytes, RMPP_AT) === RmppType.ack;
    addLayer(mad, bytes, 'rmpp', isAck ? RmppAck : RmppHeader, RMPP_AT);
  }
  if (header) addLayer(mad, bytes, header.name, header.layout, header.offset);
}

function addAttribute(mad: ParsedMad, bytes: Uint8Array, layout: Layout, at: number): void {
  if (MadHeader.get.attributeId(bytes) === CommonAttribute.notice) {
    const vendors = layout === GenericSmpNotice ? VendorSmpNotice : VendorNotice;
    addLayer(
      mad,
      bytes,
      'notice',
      GenericSmpNotice.get.isGeneric(bytes, at) ? layout : vendors,
      at,
    );
  } else if (addLayer(mad, bytes, layout.name, layout, at)) {
    const request = layout === CmRequest ? CmRequest : layout === CmSidrRequest && CmSidrRequest;
    if (request && isIpService(request.get.serviceId(bytes, at))) {
      addLayer(mad, bytes, 'ipCm', IpCmHeader, at + request.offsetOf('privateData'));
    }
  }
}

// Later segments go on wherever the one before stopped, which may be inside a record.
function isFirstSegment(bytes: Uint8Array): boolean {
  const isData = RmppHeader.get.rmppType(bytes, RMPP_AT) === RmppType.data;
  return isData && (RmppHeader.get.flags(bytes, RMPP_AT) & RmppFlag.first) !== 0;
}

function isTable(bytes: Uint8Array): boolean {
  const method = MadHeader.get.method(bytes);
  return method === Method.getTableResponse || method === Method.getMultiResponse;
}

function addRecords(mad: ParsedMad, bytes: Uint8Array, layout: Layout): void {
  const saAt = SA_DATA_OFFSET - SaHeader.size;
  const stride = 8 * SaHeader.get.attributeOffset(bytes, saAt);
  const isLast = RmppHeader.get.flags(bytes, RMPP_AT) & RmppFlag.last;
  const room = MAD_SIZE - saAt;
  const length = isLast ? RmppHeader.get.payloadLength(bytes, RMPP_AT) : room;
  if (length < SaHeader.size || length > room) {
    const message = `the last segment claims ${length} bytes, where ${SaHeader.size} to ${room} are possible`;
    contradiction(mad, RMPP_AT + RmppHeader.offsetOf('payloadLength'), message);
  }
  const end = Math.min(saAt + length, MAD_SIZE, bytes.length);
  if (end <= SA_DATA_OFFSET) return;
  if (stride < layout.size) {
    const message = `records are ${stride} bytes apart, but a ${mad.attributeName} has ${layout.size}`;
    contradiction(mad, saAt + SaHeader.offsetOf('attributeOffset'), message);
    return;
  }
  for (let at = SA_DATA_OFFSET; at + layout.size <= end; at += stride) {
    addAttribute(mad, bytes, layout, at);
  }
}

function contradiction(mad: ParsedMad, offset: number, message: string): void {
  mad.problem ??= { offset, message, truncated: false };
}
