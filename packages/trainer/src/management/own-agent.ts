import { Method } from '@ibkit/mad';
import { IGCSubnMgmtAttribute } from '../attributes/attribute.js';
import { IGCPortInfo } from '../attributes/subnet.js';
import { integer } from '../conversions.js';
import { instance } from '../deletable.js';
import { fail } from '../error.js';
import type { Exerciser } from '../exerciser/exerciser.js';
import { changePortInfo, smpOf, takeAnswer } from './smps.js';

/** Manages the exerciser's own port through its node's agent. No packet is sent, and no time passes. */
export class OwnAgent {
  constructor(private readonly exerciser: Exerciser) {}

  /** Fills in the attribute from the answer. */
  ask(attribute: IGCSubnMgmtAttribute, method: number, modifier = 0): void {
    instance('attribute', attribute, IGCSubnMgmtAttribute);
    const smp = smpOf(attribute, method, modifier, false);
    smp.SetPayload(this.exerciser.context.probe.askAgent(smp.GetPayload()));
    takeAnswer(attribute, smp, `the exerciser's agent refused this ${attribute.constructor.name}`);
    this.exerciser.transmitter.pump();
  }

  setPortInfo(changes: Record<string, number>): void {
    const info = new IGCPortInfo();
    this.ask(info, Method.get);
    changePortInfo(info, changes);
    this.ask(info, Method.set);
  }

  setOperationalVls(count: number): void {
    const code = Math.log2(integer('count', count, 1, 8)) + 1;
    if (!Number.isInteger(code)) fail('E_RANGE', `count: ${count} is not 1, 2, 4 or 8`);
    this.setPortInfo({ OperationalVLs: code });
  }
}
