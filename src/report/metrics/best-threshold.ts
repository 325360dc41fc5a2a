import { ratio, sum } from './arithmetic.js';

export const FOLDS = 5;

/** Rows of one fold that have the same `value`. */
export interface Valued {
  readonly value: number;
  readonly fold: number;
  /** Rows whose gold is yes, and no. */
  readonly yes: number;
  readonly no: number;
}

export interface BestThreshold {
  /** For the question's `threshold`. */
  threshold: number | null;
  /** The F1 of yes, each row judged by a threshold that the other folds chose. */
  f1: number | null;
}

interface Hits {
  readonly right: number;
  readonly wrong: number;
}

// Nearest to 0.5 first, so that a tie moves the threshold least.
const THRESHOLDS = Array.from({ length: 99 }, (_, at) => at + 1)
  .sort((a, b) => Math.abs(a - 50) - Math.abs(b - 50))
  .map((hundredths) => hundredths / 100);

/** The threshold of a yes/no question that gives yes the best F1. Null unless every fold can have both answers. */
export function bestThreshold(rows: readonly Valued[], goodAnswer: boolean): BestThreshold {
  const rarer = Math.min(
    sum(rows, ({ yes }) => yes),
    sum(rows, ({ no }) => no),
  );
  if (rarer < FOLDS) return { threshold: null, f1: null };
  const hitsAt = (threshold: number, { value, yes, no }: Valued): Hits =>
    value >= threshold === goodAnswer ? { right: yes, wrong: no } : { right: 0, wrong: yes };
  const choose = (among: readonly Valued[]): number => {
    const scores = THRESHOLDS.map((threshold) => f1Of(among.map((row) => hitsAt(threshold, row))) ?? 0);
    return THRESHOLDS[scores.indexOf(Math.max(...scores))] ?? 0.5;
  };
  const chosen = Array.from({ length: FOLDS }, (_, fold) => choose(rows.filter((row) => row.fold !== fold)));
  return { threshold: choose(rows), f1: f1Of(rows.map((row) => hitsAt(chosen[row.fold] ?? 0.5, row))) };
}

function f1Of(hits: readonly Hits[]): number | null {
  const twiceRight = 2 * sum(hits, ({ right }) => right);
  return ratio(twiceRight, twiceRight + sum(hits, ({ wrong }) => wrong));
}
