import type { CutOff } from '../../report/metrics/cut-off.js';
import { between, decimal, share } from '../../report/views/numbers.js';
import { grouped, percent, plural, printable } from '../../text.js';
import type { TrainedQuestion, Training } from './train.js';

/** A training's figures, for a person to read. */
export function describeTraining({ questions }: Training): string {
  return Object.entries(questions)
    .map(([key, figures]) => linesOf(key, figures).map(printable).join('\n'))
    .join('\n\n');
}

function linesOf(
  key: string,
  { fields, examples, accuracy, accuracy_interval, ece, cut_off, kept }: TrainedQuestion,
): string[] {
  const table = [
    ['--below', 'stay local', 'right'],
    ...kept.map(({ threshold, coverage, accuracy }) => [String(threshold), share(coverage), share(accuracy)]),
  ];
  return [
    `${key}: ${plural(examples, 'example')}${fields.length > 0 ? `, read from ${fields.join(', ')}` : ''}`,
    `  held-out accuracy ${share(accuracy)}, ${between(accuracy_interval)}; ECE ${decimal(ece)}`,
    ...table.map((cells) => cells.map((cell) => cell.padStart(12)).join('')),
    `  ${adviceOn(cut_off)}`,
  ];
}

function adviceOn(cutOff: CutOff): string {
  const goal = `${percent(cutOff.target)} accuracy`;
  if (cutOff.status !== 'reached') {
    return cutOff.status === 'out_of_reach'
      ? `No --below gives ${goal}. Add examples, or try a larger --encoder.`
      : `Too few examples to show ${goal} for any --below: it takes ${grouped(cutOff.rows_needed)} sure answers if none is wrong, and more if some are.`;
  }
  const promise = `at least ${share(cutOff.lower_bound)} right, with 95% confidence`;
  return cutOff.threshold === 0
    ? `For ${goal}, no row needs --escalate: ${promise}.`
    : `For ${goal}, use --below ${cutOff.threshold}: ${share(cutOff.coverage)} of rows stay local, ${promise}.`;
}
