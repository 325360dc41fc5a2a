import { denoise, ratio, sum } from './arithmetic.js';

/** `n` answers that stated one probability, of which `right` were right. One answer is `{probability, n: 1, right}`. */
export interface Graded {
  readonly probability: number;
  readonly n: number;
  readonly right: number;
}

export interface Bin {
  lo: number;
  hi: number;
  n: number;
  /** The mean probability. */
  stated: number;
  /** The share that was right. */
  actual: number;
}

/** Which of `bins` equal bins, each `(lo, hi]`, holds a probability. */
export function binOf(probability: number, bins: number): number {
  return Math.max(0, Math.ceil(denoise(probability * bins)) - 1);
}

/** Stated against actual accuracy, for each bin that has answers. */
export function reliability(graded: readonly Graded[], bins: number): Bin[] {
  const groups = Array.from({ length: bins }, (): Graded[] => []);
  for (const item of graded) groups[binOf(item.probability, bins)]?.push(item);
  return groups.flatMap((group, at) => {
    const n = sum(group, (item) => item.n);
    if (n === 0) return [];
    const stated = denoise(sum(group, (item) => item.probability * item.n) / n);
    return [{ lo: at / bins, hi: (at + 1) / bins, n, stated, actual: denoise(sum(group, (item) => item.right) / n) }];
  });
}

/** ECE: the mean gap between stated and actual accuracy. */
export function calibrationError(graded: readonly Graded[], bins = 10): number | null {
  const filled = reliability(graded, bins);
  return ratio(
    sum(filled, ({ n, stated, actual }) => n * Math.abs(stated - actual)),
    sum(filled, ({ n }) => n),
  );
}

/** The chance that a right answer states a higher probability than a wrong one. Ties count half. */
export function auroc(graded: readonly Graded[]): number | null {
  const wrongAt = new Map<number, number>();
  for (const { probability, n, right } of graded) wrongAt.set(probability, (wrongAt.get(probability) ?? 0) + n - right);
  const outranked = new Map<number, number>();
  let wrong = 0;
  for (const [probability, here] of [...wrongAt].sort(([a], [b]) => a - b)) {
    outranked.set(probability, wrong + here / 2);
    wrong += here;
  }
  const wins = sum(graded, ({ probability, right }) => right * (outranked.get(probability) ?? 0));
  return ratio(wins, wrong * sum(graded, ({ right }) => right));
}
