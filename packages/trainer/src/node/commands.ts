// One Tcl command for each constructor, destructor and method, inherited ones included.
import * as core from '../classes.js';
import { IGCBuffer } from './file-buffer.js';
import { SIGNATURES } from './signatures.js';
import { IGCCallBackTcl, IGCPacketHandlerTcl } from './tcl-handlers.js';

export type Class = new (...args: unknown[]) => object;

export const CLASSES = {
  ...core,
  IGCBuffer,
  IGCCallBackTcl,
  IGCPacketHandlerTcl,
} as unknown as Record<string, Class>;

export interface Parameter {
  readonly name: string;
  /** As TypeScript declares it. */
  readonly type: string;
  readonly optional: boolean;
}

export interface Command {
  readonly parameters: readonly Parameter[];
  run(args: unknown[]): unknown;
}

type Methods = Record<string, ((...args: unknown[]) => unknown) | undefined>;

function parametersOf(signature: string): Parameter[] {
  return Array.from(signature.matchAll(/(\w+)(\??): ([^,]+)/g), ([, name, mark, type]) => ({
    name: name!,
    type: type!,
    optional: mark === '?',
  }));
}

/** The methods of a class and of those that it extends, with their signatures. */
function methodsOf(type: Class): [string, string][] {
  const inherited = Object.getPrototypeOf(type);
  const own = Object.entries(SIGNATURES[type.name] ?? {}).filter(([name]) => name !== 'new');
  return [...(inherited.name ? methodsOf(inherited) : []), ...own];
}

export function classCommands(): Map<string, Command> {
  const commands = new Map<string, Command>();
  for (const [name, members] of Object.entries(SIGNATURES)) {
    const type = CLASSES[name];
    if (!type) continue;
    const self = { name: 'handle', type: name, optional: false };
    if (members.new !== undefined) {
      commands.set(`new_${name}`, {
        parameters: parametersOf(members.new),
        run: (args) => new type(...args),
      });
    }
    commands.set(`delete_${name}`, {
      parameters: [self],
      run: ([object]) => (object as Methods).Delete?.(),
    });
    for (const [method, signature] of methodsOf(type)) {
      const parameters = parametersOf(signature);
      const asStatic = (type as unknown as Methods)[method];
      commands.set(
        `${name}_${method}`,
        asStatic
          ? { parameters, run: (args) => asStatic(...args) }
          : {
              parameters: [self, ...parameters],
              run: ([object, ...args]) => (object as Methods)[method]!(...args),
            },
      );
    }
  }
  return commands;
}
