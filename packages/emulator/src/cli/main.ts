import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { InputError } from '../input-error.js';
import { addDecodeCommand } from './decode/command.js';
import { ExitStatus } from './exit-status.js';
import { addImportCommand } from './import-command.js';
import { addLiveCommands } from './live/commands.js';
import { complain } from './output.js';
import { addRunCommand } from './run-command.js';

const { version } = createRequire(import.meta.url)('../../package.json');

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader that has seen enough, such as `head`, is no failure.
  if (error.code !== 'EPIPE') complain(`cannot write the result: ${error.message}`);
  process.exit();
});
process.stderr.on('error', () => {});

const program = new Command('ibkit')
  .description('InfiniBand without the hardware')
  .version(version)
  .exitOverride()
  .configureOutput({
    outputError: (text) =>
      complain(
        text
          .trim()
          .replace(/^error: /, '')
          .replaceAll('\n', ' '),
      ),
  });
addRunCommand(program);
addDecodeCommand(program);
addImportCommand(program);
addLiveCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof InputError) complain(error.message);
  else if (!(error instanceof CommanderError)) throw error;
  else if (error.exitCode !== 0) process.exitCode = ExitStatus.badInput;
}
