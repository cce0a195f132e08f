import { type Fabric, type FabricNode, TopologyError } from '@ibkit/fabric';
import type { Adapter } from '@ibkit/hca';
import { MAX_UNICAST_LID } from '@ibkit/packet';
import { EErrtype, IGCError, type Responder } from '@ibkit/trainer';

const RESPONDER_BYTES = 65_536;
const MOST_IN_24_BITS = 0xffffff;

/** The Tcl command `ibkit_responder`. */
export function responderCommand(
  fabric: Fabric,
  adapters: ReadonlyMap<FabricNode, Adapter>,
): (...words: string[]) => Responder {
  return (...words) => {
    if (words.length !== 4)
      throw new IGCError(
        EErrtype.E_TYPE,
        'wrong # args: should be "ibkit_responder host lid qpn psn"',
      );
    const [host, lid, qpn, psn] = words as [string, string, string, string];
    const adapter = adapters.get(nodeCalled(fabric, host)!);
    if (!adapter) throw new IGCError(EErrtype.E_RANGE, `no adapter is called "${host}"`);
    return responderOn(
      adapter,
      whole('lid', lid, 1, MAX_UNICAST_LID),
      whole('qpn', qpn, 0, MOST_IN_24_BITS),
      whole('psn', psn, 0, MOST_IN_24_BITS),
    );
  };
}

function nodeCalled(fabric: Fabric, name: string): FabricNode | undefined {
  try {
    return fabric.findNode(name);
  } catch (error) {
    throw error instanceof TopologyError ? new IGCError(EErrtype.E_RANGE, error.message) : error;
  }
}

function whole(name: string, word: string, least: number, most: number): number {
  const value = word.trim() ? Number(word) : Number.NaN;
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new IGCError(EErrtype.E_RANGE, `${name}: expected ${least} to ${most}, not "${word}"`);
}

function responderOn(adapter: Adapter, lid: number, qpn: number, psn: number): Responder {
  const domain = adapter.createProtectionDomain();
  const qp = domain.createQueuePair();
  qp.connect({ lid, qpn, psn });
  const access = ['localWrite', 'remoteWrite', 'remoteRead', 'remoteAtomic'] as const;
  const { address, key } = domain.registerMemory(new Uint8Array(RESPONDER_BYTES), access);
  return { qpn: qp.qpn, address, rKey: key };
}
