import { type Command, Option } from 'commander';
import { capturePath, path } from './arguments.js';
import type { TclFlags } from './tcl-session.js';

export function addTclCommand(program: Command): void {
  program
    .command('tcl')
    .description('run an exerciser script in tclsh')
    .argument('<script>', 'a Tcl script', path)
    .argument('[args...]', "the script's argv; put -- before any that start with a dash")
    .addOption(
      new Option('--peer <kind>', 'what exerciser 0 is cabled to')
        .choices(['adapter', 'switch', 'exerciser'])
        .default('adapter')
        .conflicts(['topology', 'plug']),
    )
    .option('--topology <source>', 'an ibnetdiscover or ibsim file, or fat-tree:RADIXxLEVELS', path)
    .option(
      '--plug <place>',
      'add an exerciser, cabled to NODE:PORT or in place of HOST (default: the first host)',
      (place: string, earlier: string[] = []) => [...earlier, place],
    )
    .addOption(
      new Option('--sm <manager>', 'the subnet manager')
        .choices(['none', 'builtin'])
        .default('none'),
    )
    .option('--capture <file>', 'write every packet to a pcap file for Wireshark', capturePath)
    .action(async (script: string, args: string[], flags: TclFlags) => {
      const { runScript } = await import('./tcl-session.js');
      process.exitCode = await runScript(script, args, flags);
    });
}
