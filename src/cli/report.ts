import { type Command, Option } from 'commander';
import { codeOf } from '../errors.js';
import type { ReportOptions } from '../report/report.js';
import type { ReportFormat } from '../report/views/render.js';
import { EXIT } from './exit.js';
import { toList, toNumber } from './flags.js';
import { say } from './say.js';

interface Flags extends Omit<ReportOptions, 'questions' | 'gates'> {
  readonly questions: string;
  readonly json?: true;
  readonly gate?: string[];
  readonly format: ReportFormat;
}

const EXAMPLES = `
Examples:
  classifyq report answers.jsonl -q questions.yaml --html report.html
  classifyq report answers.jsonl -q questions.yaml --gate 'spam.accuracy>=0.95' --gate 'failed<=5'`;

export function addReport(program: Command): void {
  program
    .command('report')
    .summary('measure answers, and gate CI on them')
    .description("Measure a run's answers, against gold where the rows have it. It makes no request.")
    .argument('[answers]', 'a file that label wrote, or - for standard input', '-')
    .requiredOption('-q, --questions <file>', 'the question file')
    .option('--gate <expr>', "exit 1 unless it holds, as in 'spam.accuracy>=0.95'; may repeat", toList)
    .addOption(
      new Option('--format <format>', 'of standard output').choices(['text', 'markdown', 'json']).default('text'),
    )
    .addOption(new Option('--json', 'the same as --format json').conflicts('format'))
    .option('--html <file>', 'also write a self-contained page with charts and the surest mistakes')
    .option('--baseline <answers>', 'compare with an older run of the same rows')
    .option('--target-accuracy <share>', 'find the lowest cut-off that reaches it with 95% confidence', toNumber)
    .option('--review <table>', 'write the least sure rows, for a person to fill in gold')
    .option('--review-rows <n>', 'how many of them (default: 1000)', toNumber)
    .option('--gold <table>', 'take gold from a review table that has been filled in')
    .option('--exclude-long', 'leave long inputs out of the figures')
    .option('--bins <n>', 'equal bins for ECE (default: 10)', toNumber)
    .option('--encoding <name>', 'of CSV and TSV files (default: utf-8)')
    .addHelpText('after', EXAMPLES)
    .action(run);
}

async function run(answers: string, flags: Flags): Promise<void> {
  const [{ loadQuestions }, { report }, { gateLine }, { renderReport }, { standardOutput }] = await Promise.all([
    import('../questions/load.js'),
    import('../report/report.js'),
    import('../report/gates.js'),
    import('../report/views/render.js'),
    import('../rows/output/destination.js'),
  ]);
  const { stdout } = process;
  const format = flags.json ? 'json' : flags.format;
  const questions = await loadQuestions(flags.questions);
  const result = await report(answers, { ...flags, questions, gates: flags.gate });
  const failed = result.gates?.filter(({ passed }) => !passed) ?? [];
  process.exitCode = failed.length > 0 ? EXIT.gate : EXIT.ok;

  const style = { color: stdout.isTTY && stdout.hasColors(), width: stdout.columns || undefined };
  const text = await renderReport(result, questions, format, style);
  // As bytes, which keep their colours: the views have made users' text printable already.
  await standardOutput()
    .write(Buffer.from(text))
    .catch((error: unknown) => {
      // A closed pipe must not turn a failed gate into exit 0.
      if (codeOf(error) !== 'EPIPE') throw error;
    });
  for (const warning of result.warnings) say(`warning: ${warning}`);
  if (format !== 'text' || !stdout.isTTY) for (const gate of failed) say(gateLine(gate));
  for (const file of [flags.review, flags.html]) if (file) say(`Wrote ${file}.`);
}
