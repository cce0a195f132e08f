import { sendControl } from '@ibkit/bridge';
import { decodePieces } from '../../input/decode-text.js';
import { InputError } from '../../input/input-error.js';
import { MAX_SCRIPT_SIZE, readText } from '../../input/read-text.js';
import { IBSIM_USAGE } from '../../live/ibsim-console.js';
import { asInput } from '../../live/live-subnet.js';
import { complain } from '../output.js';
import { COMMANDS, type Context } from './ctl-commands.js';
import { splitWords } from './ctl-words.js';
import type { CtlFlags } from './flags.js';

const MAX_NESTING = 16;
const MAX_LINE_LENGTH = 2 ** 16;

export async function ctl(words: string[], { socket, json = false }: CtlFlags): Promise<void> {
  if (!socket) {
    throw new InputError('no fabric is named: run this under exec or serve, or give --socket');
  }
  const ask = ((request) => asInput(sendControl(socket, request))) as Context['ask'];
  const context = { ask, json };
  if (words.length > 0) return run(context, words.length > 1 ? words : splitWords(words[0]!), 0);
  await runScript(context, 'standard input', decodePieces(process.stdin), 0);
}

/** As in ibsim, a line that fails does not stop the rest. */
async function runScript(
  context: Context,
  source: string,
  pieces: AsyncIterable<string> | string[],
  depth: number,
): Promise<void> {
  let number = 0;
  for await (const line of linesOf(pieces)) {
    number++;
    if (line.includes('\0')) throw new BadScript(`${source}: it has NUL bytes, so it is no script`);
    if (line.length > MAX_LINE_LENGTH)
      throw new BadScript(
        `${source}:${number}: a line may have ${MAX_LINE_LENGTH} characters at most`,
      );
    try {
      const words = splitWords(line);
      await run(context, words, depth);
      if (words[0]?.toLowerCase() === 'quit') return;
    } catch (error) {
      if (!(error instanceof InputError) || error instanceof BadScript) throw error;
      complain(`${source}:${number}: ${error.message}`);
    }
  }
}

/** Stops every script that is under way. */
class BadScript extends InputError {}

/** Gives up on a line once it is too long, where `readline` would wait for its end. */
async function* linesOf(pieces: AsyncIterable<string> | string[]): AsyncGenerator<string> {
  let rest = '';
  for await (const piece of pieces) {
    // A CR at the very end may be half of a CRLF.
    const lines = (rest + piece).split(/\r?\n|\r(?!$)/);
    rest = lines.pop()!;
    yield* lines;
    if (rest.length > MAX_LINE_LENGTH) break;
  }
  yield rest;
}

async function run(context: Context, words: string[], depth: number): Promise<void> {
  const [first, ...rest] = words;
  if (first === undefined || first.startsWith('#')) return;
  const name = first.toLowerCase();
  if (name.startsWith('!')) {
    const path = words.join(' ').slice(1).trim();
    if (depth === MAX_NESTING)
      throw new BadScript(`${path}: scripts nest ${MAX_NESTING} deep at most`);
    const { text } = readText(path, 'a script', MAX_SCRIPT_SIZE);
    await runScript(context, path, [text], depth + 1);
  } else if (Object.hasOwn(IBSIM_USAGE, name)) {
    await context.ask({ command: 'ibsim', words });
  } else if (Object.hasOwn(COMMANDS, name)) {
    await COMMANDS[name]!(context, rest);
  } else {
    throw new InputError(`there is no command "${first}"; "ibkit ctl help" lists them`);
  }
}
