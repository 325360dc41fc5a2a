import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { exitCodeOf } from './exit.js';
import { addCommands } from './program.js';

const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8')) as {
  version: string;
};

const program = new Command('classifyq')
  .description('Label every row of a file by asking a decision model typed questions.')
  .version(version)
  .exitOverride();
addCommands(program);

await program.parseAsync().catch((error: unknown) => {
  process.exitCode = exitCodeOf(error);
});
