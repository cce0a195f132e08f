import { toBigInt } from '../conversions.js';
import { IGCCallBack, IGCPacketHandler } from '../generator/handlers.js';
import type { IGCPacket } from '../packets/packets.js';
import { toBoolean } from './tcl-values.js';

/** Runs a Tcl command, or the first words of one, at global level with the values added. */
export type TclCommand = (...values: unknown[]) => string;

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
    return toBoolean("the result of a handler's check", this.#check(packet));
  }

  HandlePacket(packet: IGCPacket): unknown {
    return this.#action(packet);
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
    return this.#notify(toBigInt('event', event, 'NotifyEvent'));
  }
}
