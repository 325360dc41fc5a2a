import type { Command } from 'commander';
import type { Ora } from 'ora';
import { DEFAULT_ENCODER } from '../local/defaults.js';
import type { TrainOptions } from '../local/trained/train.js';
import { printable } from '../text.js';
import { addReadFlags, openRows, type RowFlags, toNumber } from './flags.js';
import { Interruption } from './interruption.js';
import { notifier, print, say } from './say.js';
import { openSpinner } from './spinner.js';

interface Flags extends TrainOptions, RowFlags {
  readonly json?: boolean;
}

const EXAMPLES = `
Examples:
  classifyq train reviewed.csv -q questions.yaml -o mine
  classifyq label all.csv -q questions.yaml -m local:./mine --escalate typesafe/jev-latest --below 0.8`;

export function addTrain(program: Command): void {
  const command = program
    .command('train')
    .summary('fit a local model on the gold columns')
    .description('Fit a local model to each question that has a gold field. No row leaves the machine.')
    .argument('[files...]', 'rows with gold; none, or -, reads standard input')
    .requiredOption('-q, --questions <file>', 'the question file')
    .requiredOption('-o, --output <folder>', 'where to write the model, for -m local:./FOLDER')
    .option('--target-accuracy <share>', 'find the --below that gives it (default: 0.95)', toNumber)
    .option('--encoder <id>', `a sentence encoder's hub id or folder (default: ${DEFAULT_ENCODER})`)
    .option('--json', 'print the figures as JSON')
    .optionsGroup('Rows:');
  addReadFlags(command).addHelpText('after', EXAMPLES).action(run);
}

async function run(files: string[], flags: Flags): Promise<void> {
  const [{ loadQuestions }, { train }, { describeTraining }] = await Promise.all([
    import('../questions/load.js'),
    import('../local/trained/train.js'),
    import('../local/trained/describe.js'),
  ]);
  const questions = await loadQuestions(flags.questions);
  const rows = await openRows(files, flags);
  const spinner = await openSpinner();
  const interruption = new Interruption();
  interruption.listen('Interrupted. No model was written.');
  try {
    const training = await train(rows, questions, {
      ...flags,
      signal: interruption.signal,
      onNotice: notifier({}),
      onProgress: spinner && ((text) => show(spinner, text)),
    });
    await print(flags.json ? JSON.stringify(training, null, 2) : describeTraining(training));
    say(
      `Wrote ${flags.output}. Use it with -m local:${/^(?:\.{0,2}[\\/]|\w:)/.test(flags.output) ? '' : './'}${flags.output}`,
    );
  } catch (error) {
    if (!interruption.exitCode) throw error;
    process.exit(interruption.exitCode);
  }
}

function show(spinner: Ora, text: string | undefined): void {
  if (text === undefined) return void spinner.stop();
  spinner.text = printable(text);
  if (!spinner.isSpinning) spinner.start();
}
