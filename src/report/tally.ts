import { UsageError } from '../errors.js';
import type { QuestionSet } from '../questions/question.js';
import type { RecordFields } from '../rows/record.js';
import type { Report } from './figures.js';
import { count, denoise, total } from './metrics/arithmetic.js';
import { checkTargetAccuracy } from './metrics/cut-off.js';
import { QuestionTally, type TallyOptions } from './tallies/question.js';

const MAX_BINS = 1000;

/** Turns records into a report, one at a time, in memory that does not grow with their number. */
export class Tally {
  readonly #questions: readonly QuestionTally[];
  readonly #errors = new Map<string, number>();
  readonly #models = new Map<string, number>();
  #rows = 0;
  #cost: number | null = 0;

  constructor(questions: QuestionSet, options: TallyOptions = {}) {
    checkOptions(options, questions);
    this.#questions = questions.questions.map((question) => new QuestionTally(question, questions, options));
  }

  add(record: RecordFields): void {
    this.#rows += 1;
    if (record.error_kind) count(this.#errors, record.error_kind);
    const cost = record.usage?.cost;
    this.#cost = this.#cost === null || typeof cost !== 'number' ? null : this.#cost + cost;
    const models = record.model ? [record.model] : [];
    for (const tally of this.#questions) {
      tally.add(record);
      const model = record.answers[tally.question.key]?.model;
      if (model && !models.includes(model)) models.push(model);
    }
    for (const model of models) count(this.#models, model);
  }

  report(): Report {
    const questions = this.#questions.map((tally) => ({ tally, figures: tally.figures() }));
    return {
      rows: this.#rows,
      failed: total([...this.#errors.values()]),
      errors: Object.fromEntries(this.#errors),
      cost: this.#cost === null ? null : denoise(this.#cost),
      models: Object.fromEntries(this.#models),
      questions: Object.fromEntries(questions.map(({ tally, figures }) => [tally.question.key, figures])),
      warnings: questions.flatMap(({ tally, figures }) => tally.warnings(figures)),
    };
  }
}

function checkOptions({ bins = 10, targetAccuracy }: TallyOptions, { questions, source }: QuestionSet): void {
  if (!Number.isInteger(bins) || bins < 1 || bins > MAX_BINS) {
    throw new UsageError(`--bins must be a whole number from 1 to ${MAX_BINS}.`);
  }
  if (targetAccuracy === undefined) return;
  checkTargetAccuracy(targetAccuracy);
  if (questions.every(({ gold }) => gold === undefined)) {
    throw new UsageError(`--target-accuracy needs true labels. Add "gold: FIELD" to a question in ${source}.`);
  }
}
