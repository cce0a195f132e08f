// What the bytes of a logged CQE or WQE say.
import type { Layout } from '@ibkit/codec';
import { arbel, hermon, mlx5 } from '@ibkit/prm';
import { layoutJson } from '../json/fields.js';
import type { JsonObject } from '../json/json.js';
import { layersJson } from '../json/layers.js';
import { completionContent, hex } from './explain.js';
import type { Content } from './finding.js';

/** A CQE, with zeros for the bytes that were lost. */
export interface LoggedCqe {
  readonly layout: Layout;
  readonly bytes: Uint8Array;
  /** Which bytes the log has. */
  readonly isKnown: readonly boolean[];
  readonly problem?: string | undefined;
}

export function cqeContent(
  { layout, bytes, isKnown, problem }: LoggedCqe,
  stated: JsonObject,
): Content {
  const read = layoutJson(layout, bytes);
  const byteOf = (name: string): number =>
    layout.fields.find((field) => field.name === name)!.spans[0]!.start >> 3;
  if (layout === arbel.ErrorCqe && isKnown[byteOf('wqeAddress')]) {
    // Drivers print the whole dword, whose low bits hold the size.
    read.wqe = new DataView(bytes.buffer, bytes.byteOffset).getUint32(byteOf('wqeAddress'));
  }
  for (const { name } of layout.fields) {
    if (isKnown[byteOf(name)] && !name.startsWith('reserved')) continue;
    for (const key of [name, `${name}Name`, `${name}Text`]) delete read[key];
  }
  if (layout === mlx5.ErrorCqe && read.opcode === mlx5.CqeOpcode.responderError) {
    delete read.wqeOpcodeName;
  }
  const dump = isKnown.includes(false)
    ? undefined
    : { bytes, layers: [{ name: 'errorCqe', layout, offset: 0 }] };
  return { ...completionContent(layout.name, { ...stated, ...read }), problem, dump };
}

/** `stated` is what the heading said; `size` is how many bytes there should have been. */
export function wqeContent(
  layout: string,
  bytes: Uint8Array,
  size: number,
  stated: JsonObject,
): Content {
  const { segments, problem } = layout.startsWith('hermon')
    ? hermon.splitSendWqe(bytes)
    : mlx5.splitSendWqe(bytes, stated.ethernetSize === undefined ? undefined : 'ethernet');
  const fields = {
    ...layoutJson(segments[0]!.layout, bytes),
    ...layersJson(segments.slice(1), bytes),
  };
  if (stated.qpn !== undefined) fields.qpn ??= stated.qpn;
  const { qpn, wqeIndex, opcode, opcodeName } = fields;
  const title = [
    'send WQE',
    qpn !== undefined && `QP ${hex(qpn)}`,
    wqeIndex !== undefined && `WQE ${wqeIndex}`,
    `operation ${opcodeName ?? hex(opcode)}`,
  ];
  return {
    layout,
    title: title.filter(Boolean).join(', '),
    fields,
    explanation: `A request as the adapter read it. Its segments are: ${segments.map(({ name }) => name).join(', ')}.`,
    isError: false,
    isFlush: false,
    problem:
      bytes.length < size ? `the log has ${bytes.length} of its ${size} bytes` : problem?.message,
    dump: { bytes, layers: segments },
  };
}
