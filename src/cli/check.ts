import type { Command } from 'commander';
import type { Finding } from '../questions/lint.js';
import type { Estimate } from '../run/dry/estimate.js';
import { dollars, duration, grouped, plural, printable } from '../text.js';
import { EXIT } from './exit.js';
import { addCacheFlags, addPaceFlags, addRowFlags, openRows, type RowFlags, refuseReadFlags } from './flags.js';
import { notifier, print } from './say.js';

interface Flags extends RowFlags {
  readonly strict?: boolean;
  readonly json?: boolean;
}

export function addCheck(program: Command): void {
  const command = program
    .command('check')
    .summary('lint a question file, and estimate a run')
    .description(
      'Validate and lint a question file. With rows, check their fields and estimate requests, tokens, cost and time. It needs no key or network.',
    )
    .argument('[files...]', 'the rows; - reads standard input')
    .option('--strict', 'exit 1 on any finding or warning')
    .option('--json', 'print the result as JSON');
  addCacheFlags(addPaceFlags(addRowFlags(command)))
    .addHelpText('after', '\nExample:\n  classifyq check -q questions.yaml tickets.csv')
    .action(run);
}

export function findingLines(source: string, { line, rule, message, better }: Finding): string[] {
  return [`${source}:${line}: ${message} [${rule}]`, `  ${better}`];
}

async function run(files: string[], flags: Flags): Promise<void> {
  const [{ loadQuestions }, { check }] = await Promise.all([
    import('../questions/load.js'),
    import('../run/dry/check.js'),
  ]);
  const questions = await loadQuestions(flags.questions);
  const rows = files.length > 0 || flags.state !== undefined ? await openRows(files, flags) : undefined;
  if (!rows) refuseReadFlags(flags, 'without a file, or - for standard input');
  const checked = await check(questions, { ...flags, rows, onNotice: notifier({}) });
  const { findings, warnings, sending, estimate } = checked;
  if (flags.strict && findings.length + warnings.length > 0) process.exitCode = EXIT.gate;
  const lines = [
    ...findings.flatMap((finding) => findingLines(questions.source, finding)),
    ...warnings.map((warning) => `warning: ${warning}`),
    `${questions.source}: ${plural(questions.questions.length, 'question')}, ${findings.length > 0 ? plural(findings.length, 'finding') : 'no findings'}.`,
    sending.replace(/^Sending/, 'A run sends'),
    ...(estimate ? estimateLines(estimate) : ['Name a file of rows to check its fields and estimate the cost.']),
  ];
  await print(flags.json ? JSON.stringify(checked, null, 2) : lines.map(printable).join('\n'));
}

function estimateLines(estimate: Estimate): string[] {
  const {
    rows,
    unreadable,
    empty,
    too_long: tooLong,
    answers,
    requests,
    input_tokens: tokens,
    cost,
    seconds,
  } = estimate;
  const parts = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .filter(([, count]) => count > 0)
      .map(([name, count]) => `, ${grouped(count)} ${name}`)
      .join('');
  const others = {
    'shared with an identical row': estimate.repeated_answers,
    'from a local model, for nothing': estimate.local_answers,
  };
  const lines = [
    `  rows      ${grouped(rows)}${parts({ unreadable, empty, 'probably too long': tooLong })}`,
    `  answers   ${grouped(answers)}, ${grouped(estimate.cached_answers)} cached${parts(others)}`,
    `  requests  ${grouped(requests)}`,
  ];
  if (requests === 0) return [...lines, '  cost      $0.00'];
  return [
    ...lines,
    `  tokens    about ${grouped(tokens)}`,
    `  cost      ${cost === null ? 'unknown: add --price' : `about ${dollars(cost)}`}`,
    `  time      about ${duration(seconds)}, if the service is as fast as Jev`,
  ];
}
