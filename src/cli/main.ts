import { Command } from 'commander';
import { VERSION } from '../version.js';
import { exitCodeOf } from './exit.js';
import { addCommands } from './program.js';

// A reader that has gone is noticed by the write that fails.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

// With memory to spare, V8 lets garbage grow to four times the live heap. Set late, as it slows the loading of modules.
setTimeout(() => process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=30'), 500).unref();

const program = new Command('classifyq')
  .description('Label every row of a file by asking a decision model typed questions.')
  .version(VERSION)
  .exitOverride();
addCommands(program);

void program
  .parseAsync()
  .catch((error: unknown) => {
    process.exitCode = exitCodeOf(error);
  })
  // A standard input that is still open would keep the process alive.
  .then(() => process.stdout.write('', () => process.stderr.write('', () => process.exit())));
