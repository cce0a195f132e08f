import { DirectedSmp, LidRoutedSmp, Method, MgmtClass, SmpAttribute } from '@ibkit/mad';
import { PERMISSIVE_LID } from '@ibkit/packet';
import type { Path } from './subnet.js';

export interface SmpRequest {
  /** A directed route, or a LID. */
  readonly to: Path | number;
  readonly attribute: keyof typeof SmpAttribute;
  readonly modifier?: number;
  /** With data it is a Set; without, a Get. */
  readonly data?: Uint8Array;
  /** `data` is valid only for the call. */
  onReply?(data: Uint8Array): void;
  /** Whether a refusal shows that an earlier try worked, and only its response was lost. */
  isAlreadyDone?(data: Uint8Array): boolean;
}

/** Requests whose order does not matter. They are made one by one, as they can be sent. */
export type Batch = Iterable<SmpRequest>;

const NO_DATA = new Uint8Array(0);
const INITIAL_PATH = DirectedSmp.offsetOf('initialPath');

export function encodeSmp(
  request: SmpRequest,
  transactionId: number | bigint,
  mKey: bigint,
  mad: Uint8Array,
): void {
  const { to, data } = request;
  const header = {
    baseVersion: 1,
    mgmtClass: typeof to === 'number' ? MgmtClass.lidRoutedSmp : MgmtClass.directedSmp,
    classVersion: 1,
    method: data ? Method.set : Method.get,
    transactionId,
    attributeId: SmpAttribute[request.attribute],
    attributeModifier: request.modifier ?? 0,
    mKey,
    data: data ?? NO_DATA,
  };
  LidRoutedSmp.encode(header, mad);
  if (typeof to === 'number') return;
  DirectedSmp.set.hopCount(mad, 0, to.length);
  DirectedSmp.set.drSlid(mad, 0, PERMISSIVE_LID);
  DirectedSmp.set.drDlid(mad, 0, PERMISSIVE_LID);
  mad.set(to, INITIAL_PATH + 1);
}
