import { headerToTypeScript } from '@ibkit/prm';
import type { Command } from 'commander';
import { readHeader } from '../input/read-header.js';
import { path } from './arguments.js';
import { warn } from './output.js';

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .description('print TypeScript layouts for the structs of a C header')
    .argument('<header>', 'a header of pseudo_bit_t or mlx5_ifc structs', path)
    .action((header: string) => {
      const { code, warnings } = readHeader(header, headerToTypeScript);
      for (const warning of warnings) warn(warning);
      process.stdout.write(code);
    });
}
