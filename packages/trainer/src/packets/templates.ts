// Each kind of packet as it starts out, with the defaults that the packet builders give.
import { DirectedSmp, MAD_SIZE, MadHeader, Method, MgmtClass } from '@ibkit/mad';
import {
  buildPacket,
  buildRawPacket,
  MANAGEMENT_VL,
  Opcode,
  PERMISSIVE_LID,
  parsePacket,
} from '@ibkit/packet';
import { Draft } from './draft.js';

const GENERAL_SERVICES_QP = 1;
const GENERAL_SERVICES_Q_KEY = 0x80010000;
const A_GET = { baseVersion: 1, classVersion: 1, method: Method.get };

/** Builds each only once, since every packet that is made or received starts as one. */
function remembered<Args extends (number | boolean)[]>(
  build: (...args: Args) => Draft,
): (...args: Args) => Draft {
  const drafts = new Map<string, Draft>();
  return (...args) => {
    const key = args.join();
    if (!drafts.has(key)) drafts.set(key, build(...args));
    return drafts.get(key)!.clone();
  };
}

function template(bytes: Uint8Array): Draft {
  const draft = Draft.of(bytes, parsePacket(bytes));
  draft.behaviors.IGP_AutoCalculatePSN = 1;
  draft.refresh();
  return draft;
}

export const transportDraft = remembered((opcode: number, global: boolean) => {
  return template(buildPacket({ lrh: {}, grh: global ? {} : undefined, bth: { opcode } }));
});

export const rawDraft = remembered(() => template(buildRawPacket({ lrh: {}, rwh: {} })));

export const rawIpDraft = remembered(() => template(buildRawPacket({ lrh: {}, ipv6: {} })));

export const madDraft = remembered((opcode: number, global: boolean) => {
  const payload = new Uint8Array(MAD_SIZE);
  MadHeader.encode({ ...A_GET, mgmtClass: MgmtClass.performance }, payload);
  const draft = transportDraft(opcode, global);
  const deth = { qKey: GENERAL_SERVICES_Q_KEY, srcQp: GENERAL_SERVICES_QP };
  return template(
    buildPacket({
      lrh: {},
      grh: global ? {} : undefined,
      bth: { opcode, destQp: GENERAL_SERVICES_QP },
      deth: draft.headers.has('deth') ? deth : undefined,
      payload,
    }),
  );
});

export const smpDraft = remembered((opcode: number, global: boolean, directed: boolean) => {
  const route = {
    mgmtClass: MgmtClass.directedSmp,
    hopPointer: 1,
    hopCount: 1,
    drSlid: PERMISSIVE_LID,
    drDlid: PERMISSIVE_LID,
    initialPath: Uint8Array.of(0, 1),
  };
  const lid = directed ? PERMISSIVE_LID : 0;
  return template(
    buildPacket({
      lrh: { vl: MANAGEMENT_VL, slid: lid, dlid: lid },
      grh: global ? {} : undefined,
      bth: { opcode },
      payload: DirectedSmp.encode({
        ...A_GET,
        ...(directed ? route : { mgmtClass: MgmtClass.lidRoutedSmp }),
      }),
    }),
  );
});

export const MAD_OPCODE: number = Opcode.udSendOnly;
