import type { Command } from 'commander';
import { type WorkerOptions, worker } from '../run/queue/open-worker.js';
import { addPaceFlags, addRetryFlags, toList } from './flags.js';
import { Interruption } from './interruption.js';
import { notifier, type Voice } from './say.js';

const EXAMPLES = `
Examples:
  classifyq worker --queue redis://localhost -c 20
  classifyq worker --queue redis://localhost -m local`;

export function addWorker(program: Command): void {
  const command = program
    .command('worker')
    .summary('answer requests from a shared queue')
    .description(
      'Answer the requests of `label --queue`, with the keys and base URLs set here, until stopped. Anyone who can ' +
        'write to the queue can spend those keys. --rate holds for all workers together, and -c for this one.',
    )
    .requiredOption('--queue <url>', 'redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS')
    .option('-m, --model <id>', 'a local model to serve; may repeat', toList)
    .option('--quiet', 'print only warnings and errors')
    .option('--verbose', 'also print each retry');
  addRetryFlags(addPaceFlags(command))
    .addHelpText('after', EXAMPLES)
    .action(async ({ model: models, ...flags }: WorkerOptions & Voice & { model?: string[] }) => {
      const onNotice = notifier(flags);
      let download: string | undefined;
      // A worker's output is a log, which gets only the first line of a download.
      const onDownload = (text: string | undefined): void => {
        if (text && !download) onNotice(text, 'info');
        download = text;
      };
      const interruption = new Interruption();
      interruption.listen(
        'Stopping: finishing the requests that this worker holds. Press Ctrl-C again to quit at once.',
      );
      await worker({ ...flags, models, signal: interruption.signal, onNotice, onDownload });
    });
}
