import type { Outcome, RawAnswer } from '../model.js';

export const AUDIT_ROWS = 50;
export const LEAST_AGREEMENT = 0.9;
/** With fewer rows, asking some twice would cost more than packing saves. */
export const FEWEST_ROWS_TO_AUDIT = 500;

/** One row, asked both ways. */
export interface Trial {
  readonly alone: Outcome;
  readonly inPack: Outcome;
}

/** The share of rows that got the same answer both ways, for the question where that is lowest. */
export function agreementOf(trials: readonly Trial[]): number | undefined {
  const byQuestion = (trials[0]?.alone.results ?? []).flatMap((_, question) => {
    const pairs = trials.flatMap(({ alone, inPack }) => {
      const [one, other] = [alone.results[question]?.answer, inPack.results[question]?.answer];
      return one && other ? [gistOf(one) === gistOf(other)] : [];
    });
    return pairs.length > 0 ? [pairs.filter(Boolean).length / pairs.length] : [];
  });
  return byQuestion.length > 0 ? Math.min(...byQuestion) : undefined;
}

function gistOf({ noul, choice, score, probabilities }: RawAnswer): unknown {
  if (noul !== undefined) return noul >= 0.5;
  if (choice !== undefined || !probabilities) return choice ?? (score && Math.round(score));
  return Object.entries(probabilities).reduce((top, level) => (level[1] > top[1] ? level : top))[0];
}
