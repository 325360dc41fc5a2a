import type { Command } from 'commander';
import { addCacheFlags, addPaceFlags, addRetryFlags, addRowFlags, toList, toNumber } from './flags.js';
import type { LabelFlags } from './label-run.js';

const EXAMPLES = `
Examples:
  classifyq label tickets.csv -q questions.yaml -o answers.csv
  classifyq label -q questions.yaml --state 'My card was charged twice' -m local`;

export function addLabel(program: Command): void {
  const command = program
    .command('label')
    .summary('ask the questions about every row')
    .description(
      'Ask the questions about every row, and write one record for each, in order. A row costs one request, unless ' +
        'its answers are cached. To resume, run the same command again.',
    )
    .argument('[files...]', 'the rows; none, or -, reads standard input');
  addRowFlags(command)
    .optionsGroup('Output:')
    .option('-o, --output <file>', 'the extension picks the format (default: standard output)')
    .option('--format <format>', 'jsonl, csv, tsv, xlsx, parquet or table (default: jsonl; table on a terminal)')
    .option('--retry-file <file>', 'for the rows that failed (default: OUTPUT-STEM.retry.jsonl)')
    .option('--summary <file>', "write the run's counts and cost as JSON")
    .option('--gate <expr>', "exit 1 unless it holds, as in 'spam.pass_rate>=0.9'; may repeat", toList)
    .option('--unordered', 'write records as they finish')
    .option('--no-escape-formulas', 'leave CSV cells such as =1+1 as they are')
    .option('--quiet', 'print only warnings and errors')
    .option('--verbose', 'also print each retry');
  addRetryFlags(addPaceFlags(command))
    .option('--max-cost <usd>', 'stop before this is passed; 0 answers from the cache alone', toNumber)
    .option('--escalate <model>', 'a stronger model, for labels whose probability is under --below')
    .option('--below <probability>', 'for --escalate', toNumber)
    .option('--queue <url>', 'hand the requests to the workers of a redis:// URL');
  addCacheFlags(command)
    .addHelpText('after', EXAMPLES)
    .action(async (files: string[], flags: LabelFlags) => (await import('./label-run.js')).runLabel(files, flags));
}
