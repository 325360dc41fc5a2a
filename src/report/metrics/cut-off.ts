import { UsageError } from '../../errors.js';
import { ratio, sum } from './arithmetic.js';
import type { Graded } from './calibration.js';
import { lowerBound, RISK } from './significance.js';

/** What is left when only answers with a probability of at least `threshold` are kept. */
export interface Kept {
  threshold: number;
  n: number;
  errors: number;
  coverage: number | null;
  accuracy: number | null;
}

export type CutOff =
  | ({ target: number; status: 'reached'; lower_bound: number } & Kept)
  | {
      target: number;
      status: 'too_little_data' | 'out_of_reach';
      threshold: null;
      coverage: null;
      /** The fewest kept rows that could show the target, if none of them is wrong. */
      rows_needed: number;
    };

/** Fixed before any data is seen: that is what lets the bound allow for trying them all. */
const CUT_OFFS: readonly number[] = [
  0, 0.3, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.92, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99, 0.999,
];

export function checkTargetAccuracy(target: number): void {
  if (target > 0 && target < 1) return;
  throw new UsageError(`--target-accuracy must be above 0 and under 1, such as 0.95, not ${target}.`);
}

export function keptAt(graded: readonly Graded[], threshold: number): Kept {
  const kept = graded.filter(({ probability }) => probability >= threshold);
  const n = sum(kept, (item) => item.n);
  const right = sum(kept, (item) => item.right);
  const all = sum(graded, (item) => item.n);
  return { threshold, n, errors: n - right, coverage: ratio(n, all), accuracy: ratio(right, n) };
}

/** The lowest cut-off whose kept answers reach `target` accuracy with 95% confidence, or why there is none. */
export function lowestCutOff(graded: readonly Graded[], target: number): CutOff {
  const risk = RISK / CUT_OFFS.length;
  const tried = CUT_OFFS.map((threshold) => keptAt(graded, threshold));
  for (const kept of tried) {
    const bound = lowerBound(kept.n - kept.errors, kept.n, risk);
    if (bound >= target) return { target, status: 'reached', ...kept, lower_bound: bound };
  }
  const mayReach = graded.length === 0 || tried.some(({ accuracy }) => accuracy !== null && accuracy >= target);
  const needed = Math.ceil(Math.log(risk) / Math.log(target));
  const status = mayReach || sum(graded, ({ n }) => n) < needed ? 'too_little_data' : 'out_of_reach';
  return { target, status, threshold: null, coverage: null, rows_needed: needed };
}
