import { UsageError } from '../errors.js';
import { labelFinder } from '../questions/gold.js';
import { labelsOf, type Question } from '../questions/question.js';
import type { RecordFields } from '../rows/record.js';
import type { Answer, Label } from '../verdicts/answer.js';

/** An answer that was not skipped, checked against its question. */
export interface Verdict {
  /** Of the label in `labelsOf(question)`. */
  readonly position: number;
  readonly probability: number | null;
  readonly value: number | null;
  readonly pass: boolean | null;
}

// Probabilities that a service rounded may add up to a little over 1.
const ROUNDING = 0.05;

/** Reads one question's answers from records, which may come from a file that someone edited. */
export class VerdictReader {
  readonly labels: readonly string[];
  readonly #find: (text: string) => number | undefined;

  constructor(readonly question: Question) {
    this.labels = labelsOf(question);
    this.#find = labelFinder(question);
  }

  answerIn({ answers }: RecordFields): Answer | undefined {
    return Object.hasOwn(answers, this.question.key) ? (answers[this.question.key] ?? undefined) : undefined;
  }

  verdictOf(answer: Answer | undefined, index: number): Verdict | undefined {
    if (!answer || answer.skipped || answer.label === null || answer.label === undefined) return undefined;
    return {
      position: this.positionOf(answer.label, index),
      probability: this.#share(answer.probability, 'probability', index),
      value: this.#share(answer.value, 'value', index),
      pass: typeof answer.pass === 'boolean' ? answer.pass : null,
    };
  }

  positionOf(label: Label, index: number): number {
    const position = this.#find(String(label));
    if (position !== undefined) return position;
    throw new UsageError(
      `Row ${index} answers "${this.question.key}" with ${JSON.stringify(label)}, which is not one of its labels. ` +
        'Give the question file that these answers came from, or run label again.',
    );
  }

  /** Whether `threshold`, `good_answer` or `passing_labels` changed since the verdict was given. */
  isStale({ position, probability, value, pass }: Verdict): boolean {
    const { kind, threshold, goodAnswer, passingLabels } = this.question;
    if (pass === null) return false;
    if (passingLabels) return pass !== passingLabels.includes(this.labels[position] ?? '');
    if (kind === 'noul' && pass !== ((position === 0) === goodAnswer)) return true;
    const followsValue = kind === 'score' || (kind === 'noul' && probability !== null);
    return followsValue && value !== null && Math.abs(value - threshold) > 1e-6 && pass !== value >= threshold;
  }

  #share(number: unknown, name: string, index: number): number | null {
    if (number === null || number === undefined) return null;
    if (typeof number === 'number' && number >= 0 && number <= 1 + ROUNDING) return Math.min(1, number);
    throw new UsageError(
      `Row ${index} has ${JSON.stringify(number)} as the ${name} of "${this.question.key}". It must be from 0 to 1.`,
    );
  }
}
