import { increment, zeros } from '../metrics/arithmetic.js';

const EXACT_VALUES = 5000;
// Numbers are kept as whole billionths, which a Map finds several times faster than fractions.
const ONE = 1e9;

/** Counts numbers from 0 to 1, each in one of a few columns, in bounded memory. */
export class Histogram {
  readonly #cells = new Map<number, number[]>();

  constructor(private readonly columns: number) {}

  add(number: number, column: number): void {
    const exact = Math.round(number * ONE) | 0;
    increment(this.#cell(this.#cells.size < EXACT_VALUES ? exact : coarse(exact)), column);
  }

  /** In rising order. */
  cells(): [number: number, counts: readonly number[]][] {
    return [...this.#cells].sort(([a], [b]) => a - b).map(([key, counts]) => [key / ONE, counts]);
  }

  #cell(key: number): number[] {
    let counts = this.#cells.get(key);
    if (!counts) this.#cells.set(key, (counts = zeros(this.columns)));
    return counts;
  }
}

// The middle of a step of 0.001, or of a finer one near 1, where sure models crowd. No number crosses or lands on a
// round cut-off, so the threshold table stays exact.
function coarse(key: number): number {
  let step = ONE / 1000;
  while (step > 1 && ONE - key < 100 * step) step /= 10;
  const over = key % step;
  return over === 0 ? key : (key - over + step / 2) | 0;
}
