import { increment, tidy, zeros } from '../metrics/arithmetic.js';

const EXACT_VALUES = 5000;

/** Counts numbers from 0 to 1, each in one of a few columns, in bounded memory. */
export class Histogram {
  readonly #cells = new Map<number, number[]>();

  constructor(private readonly columns: number) {}

  add(number: number, column: number): void {
    const exact = tidy(number);
    const counts = this.#cells.get(exact) ?? this.#cell(this.#cells.size < EXACT_VALUES ? exact : coarse(exact));
    increment(counts, column);
  }

  /** In rising order. */
  cells(): [number: number, counts: readonly number[]][] {
    return [...this.#cells].sort(([a], [b]) => a - b);
  }

  #cell(number: number): number[] {
    const counts = this.#cells.get(number) ?? zeros(this.columns);
    this.#cells.set(number, counts);
    return counts;
  }
}

// The middle of a step of 0.001, or of a finer one near 1, where sure models crowd. No number crosses or lands on a
// round cut-off, so the threshold table stays exact.
function coarse(number: number): number {
  if (number === 1) return 1;
  const step = 10 ** (Math.floor(Math.log10(1 - number)) - 2);
  const steps = Math.floor((1 - number) / step);
  const isRound = tidy(1 - steps * step) === number || tidy(1 - (steps + 1) * step) === number;
  return isRound ? number : tidy(1 - (steps + 0.5) * step);
}
