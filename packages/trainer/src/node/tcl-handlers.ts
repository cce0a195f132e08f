import { HandlerReturn, IGECBReturn } from '../constants.js';
import { IGCCallBack, IGCPacketHandler } from '../generator/handlers.js';
import { refuseResult } from '../generator/results.js';
import type { IGCPacket } from '../packets/packets.js';
import { toBoolean } from './tcl-values.js';

/** A Tcl command, or the first words of one. */
export interface TclCommand {
  /** Runs it at global level, with the values added. */
  run(...values: unknown[]): string;
  /** Whether its body has `return` with this very word. */
  spellsOut(result: string): boolean;
}

/** Ways to say that all is well, which ask for nothing. */
const NEUTRAL = /^(ok|true|yes|done|handled)$/;

/**
 * A procedure returns whatever its last command did, so most results mean nothing. A word that it
 * spells out after `return` is meant, and must be one of `results`.
 */
function meant(command: TclCommand, result: string, what: string, results: object): string {
  const isName = /^[a-z]\w*$/i.test(result) && !NEUTRAL.test(result);
  if (isName && !Object.hasOwn(results, result) && command.spellsOut(result))
    refuseResult(what, result, results);
  return result;
}

/** Only in Tcl: a handler made of two commands. The packet's handle lasts for each call only. */
export class IGCPacketHandlerTcl extends IGCPacketHandler {
  readonly #check: TclCommand;
  readonly #action: TclCommand;

  /** Each gets the packet's handle as a last argument. `check` returns a boolean. */
  constructor(check: TclCommand, action: TclCommand) {
    super();
    this.#check = check;
    this.#action = action;
  }

  CheckPacket(packet: IGCPacket): boolean {
    return toBoolean("the result of a handler's check", this.#check.run(packet));
  }

  HandlePacket(packet: IGCPacket): unknown {
    const result = this.#action.run(packet);
    if (result === String(HandlerReturn.HANDLER_PASS) && this.#action.spellsOut(result))
      return 'HANDLER_PASS';
    return meant(this.#action, result, 'a handler', HandlerReturn);
  }
}

/** Only in Tcl: a callback made of a command. */
export class IGCCallBackTcl extends IGCCallBack {
  readonly #notify: TclCommand;

  /** The command gets the event as a last argument. */
  constructor(notify: TclCommand) {
    super();
    this.#notify = notify;
  }

  Notify(event: number): unknown {
    return meant(this.#notify, this.#notify.run(event), 'a callback', IGECBReturn);
  }
}
