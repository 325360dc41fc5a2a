import type { QuestionSet } from '../questions/question.js';
import type { LabelRecord } from '../rows/record.js';
import type { Run } from '../run/label.js';
import { dollars, duration, grouped, plural } from '../text.js';
import type { LabelFlags } from './label-run.js';
import { say } from './say.js';

const LABELS_SHOWN = 6;
const QUESTIONS_SHOWN = 12;

/** What `label` says when it ends. */
export class Closing {
  readonly #run: Run;
  readonly #flags: LabelFlags;
  readonly #labels: readonly (readonly [key: string, counts: Map<unknown, number>])[];
  #firstError: string | undefined;

  constructor(run: Run, { questions }: QuestionSet, flags: LabelFlags) {
    this.#run = run;
    this.#flags = flags;
    this.#labels = questions.slice(0, QUESTIONS_SHOWN).map(({ key }) => [key, new Map()]);
  }

  add(records: readonly LabelRecord[]): void {
    for (const { answers, error_message: message, index } of records) {
      if (message) this.#firstError ??= `row ${index}: ${message}`;
      for (const [key, counts] of this.#labels) {
        const answer = answers[key];
        const label = answer?.skipped ? `skipped (${answer.skipped})` : answer?.label;
        if (label !== undefined) counts.set(label, (counts.get(label) ?? 0) + 1);
      }
    }
  }

  finished(retryFile: string | undefined): void {
    const { quiet, output } = this.#flags;
    const { failed } = this.#run.summary;
    if (!quiet)
      say(
        [this.#totals(), ...this.#labelLines(), ...this.#run.remarks, ...(output ? [`Wrote ${output}.`] : [])].join(
          '\n',
        ),
      );
    if (failed === 0) return;
    say(`${plural(failed, 'row')} failed. The first is ${this.#firstError?.replaceAll('\n', ' ')}`);
    if (retryFile)
      say(`They are in ${retryFile}. Run the same command again, or give it that file, to ask only those.`);
  }

  stopped(why: string): void {
    const { quiet, cache, refresh } = this.#flags;
    const { rows, requests } = this.#run.summary;
    if (!quiet && rows > 0) say(this.#totals());
    say(why);
    if (rows + requests === 0 && why.startsWith('error')) return;
    if (cache === false) say('With --no-cache no answer was kept, so a new run starts over.');
    else if (refresh === true)
      say('To go on, run it again with --refresh AGE (such as 1d), which keeps the new answers.');
    else say('Every paid answer is in the cache. Run the same command again to go on.');
  }

  #totals(): string {
    const {
      rows,
      answered,
      failed,
      skipped,
      cached,
      requests,
      input_tokens: tokens,
      cost,
      unpriced_requests: unpriced,
      seconds,
    } = this.#run.summary;
    const counts = Object.entries({ answered, failed, skipped, 'from the cache': cached }).filter(
      ([, count]) => count > 0,
    );
    const price =
      cost === null
        ? 'cost unknown'
        : `${dollars(cost)}${unpriced > 0 ? ` and ${plural(unpriced, 'unpriced request')}` : ''}`;
    const spent = requests > 0 ? ` ${plural(requests, 'request')}, ${plural(tokens, 'input token')}, ${price}.` : '';
    return `${plural(rows, 'row')} in ${duration(seconds)}${counts.length > 0 ? ': ' : ''}${counts.map(([name, count]) => `${grouped(count)} ${name}`).join(', ')}.${spent}`;
  }

  #labelLines(): string[] {
    return this.#labels
      .filter(([, counts]) => counts.size > 0)
      .map(([key, counts]) => {
        const common = [...counts].sort((a, b) => b[1] - a[1]).slice(0, LABELS_SHOWN);
        const parts = common.map(
          ([label, count]) =>
            `${shortened(label === true ? 'yes' : label === false ? 'no' : String(label))} ${grouped(count)}`,
        );
        return `  ${key}: ${parts.join(', ')}${counts.size > LABELS_SHOWN ? `, and ${plural(counts.size - LABELS_SHOWN, 'other label')}` : ''}`;
      });
  }
}

function shortened(label: string): string {
  return (label.length > 40 ? `${label.slice(0, 39)}…` : label).replaceAll('\n', ' ');
}
