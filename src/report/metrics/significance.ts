import jStat from 'jstat';

export interface Interval {
  low: number | null;
  high: number | null;
}

/** The chance of error that every interval, cut-off and test here accepts. */
export const RISK = 0.05;

/** The exact (Clopper-Pearson) 95% interval of a share, such as `right` answers out of `n`. */
export function accuracyInterval(right: number, n: number): Interval {
  if (n === 0) return { low: null, high: null };
  return { low: lowerBound(right, n, RISK / 2), high: 1 - lowerBound(n - right, n, RISK / 2) };
}

/** The true share is under this with a chance of at most `risk`. */
export function lowerBound(right: number, n: number, risk: number): number {
  return right === 0 ? 0 : jStat.beta.inv(risk, right, n - right + 1);
}

/** The two-sided p-value of McNemar's exact test, from the rows that moved up and the rows that moved down. */
export function signTest(up: number, down: number): number {
  if (Math.abs(up - down) <= 1) return 1;
  return Math.min(1, 2 * jStat.ibeta(0.5, Math.max(up, down), Math.min(up, down) + 1));
}

/** The two-sided p-value of a paired t-test, from the sum of `n` differences and the sum of their squares. */
export function pairedTTest(n: number, differences: number, squares: number): number {
  if (n < 2 || squares === 0) return 1;
  const unexplained = 1 - differences ** 2 / (n * squares);
  return jStat.ibeta(Math.max(0, unexplained), (n - 1) / 2, 0.5);
}
