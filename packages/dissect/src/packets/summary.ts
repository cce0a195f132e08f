import { printable } from '@ibkit/codec';
import { CmReject, GenericNotice, GenericSmpNotice } from '@ibkit/mad';
import { formatGid, formatIpv4, opcodeOf, type Packet, syndromeOf } from '@ibkit/packet';
import { layoutJson } from '../json/fields.js';
import { trapName } from '../text/explain.js';
import { crcsOf, type Dissection } from './dissect.js';

const hex = (value: number | bigint): string => `0x${value.toString(16)}`;

/** One line: from whom to whom, what it is, and anything wrong with it. Safe to print. */
export function summarizePacket(dissection: Dissection): string {
  const { packet, problem } = dissection;
  const faults = crcsOf(packet).flatMap(([name, { valid }]) =>
    valid ? [] : `[bad ${name.toUpperCase()}]`,
  );
  if (problem) faults.push(`[byte ${problem.offset}: ${problem.message}]`);
  const parts = [route(packet), ...content(dissection), ...faults];
  return printable(parts.filter(Boolean).join('  '));
}

function route({ lrh, grh, ipv4, ipv6 }: Packet): string | undefined {
  if (lrh) return `LID ${lrh.slid} > ${lrh.dlid}`;
  if (ipv4) return `${formatIpv4(ipv4.source)} > ${formatIpv4(ipv4.destination)}`;
  if (ipv6) return `${formatGid(ipv6.source)} > ${formatGid(ipv6.destination)}`;
  return grh && `${formatGid(grh.sgid)} > ${formatGid(grh.dgid)}`;
}

function content(dissection: Dissection): (string | false | undefined)[] {
  const { packet, mad } = dissection;
  if (packet.flowControl) {
    const { vl, fctbs, fccl } = packet.flowControl;
    return ['Flow control', `VL ${vl}`, `sent ${fctbs}`, `limit ${fccl}`];
  }
  if (mad && mad.layers.length > 0) {
    return [
      `${mad.className} ${mad.methodName}(${mad.attributeName})`,
      mad.status,
      reported(dissection),
    ];
  }
  const { lrh, bth, deth, reth, atomicEth, aeth, rwh, ipv6, payloadLength = 0, cutAt } = packet;
  const size = payloadLength > 0 && `${payloadLength} bytes`;
  if (rwh) return [`Raw, ethertype ${hex(rwh.etherType)}`, size];
  if (lrh && ipv6) return ['Raw IPv6', size];
  if (!bth) return [cutAt !== undefined && 'Headers not captured'];
  const target = reth ?? atomicEth;
  return [
    opcodeOf(packet)?.name ?? `Opcode ${hex(bth.opcode)}`,
    `QP ${deth ? `${hex(deth.srcQp)} > ` : ''}${hex(bth.destQp)}`,
    `PSN ${bth.psn}`,
    target &&
      `${reth ? `${reth.dmaLength} ` : ''}at ${hex(target.virtualAddress)} key ${hex(target.rKey)}`,
    aeth && `${syndromeOf(packet)!.text}  MSN ${aeth.msn}`,
    size,
  ];
}

/** The trap that a notice is, or the reason that a connection was rejected for. */
function reported({ layers, bytes }: Dissection): string | undefined {
  const reports = [GenericNotice.name, GenericSmpNotice.name, CmReject.name];
  const layer = layers.find(({ layout }) => reports.includes(layout.name));
  if (!layer) return undefined;
  const { trapNumber, reason, reasonName } = layoutJson(layer.layout, bytes, layer.offset);
  if (typeof trapNumber === 'number') return trapName(trapNumber);
  return reason === undefined
    ? undefined
    : `reason ${reason}${reasonName ? ` (${reasonName})` : ''}`;
}
