import type { QuestionFigures } from '../figures.js';
import { sum, total } from '../metrics/arithmetic.js';
import { binOf, type Graded } from '../metrics/calibration.js';
import { keptAt } from '../metrics/cut-off.js';
import { Histogram } from './histogram.js';

const [WRONG, RIGHT, UNGRADED] = [0, 1, 2];
const BARS = 20;
const THRESHOLDS = [0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99];

/** The probabilities that a question's verdicts stated, and how often each was right. */
export class SurenessTally {
  readonly #histogram = new Histogram(3);

  add(probability: number, isRight: boolean | undefined): void {
    this.#histogram.add(probability, isRight === undefined ? UNGRADED : isRight ? RIGHT : WRONG);
  }

  graded(): Graded[] {
    return this.#histogram
      .cells()
      .map(([probability, [wrong = 0, right = 0]]) => ({ probability, n: wrong + right, right }))
      .filter(({ n }) => n > 0);
  }

  /** The table is over the graded rows. Without any, it gives the coverage of all. */
  figures(graded: readonly Graded[]): Pick<QuestionFigures, 'histogram' | 'thresholds'> {
    const cells = this.#histogram.cells();
    if (cells.length === 0) return { histogram: [], thresholds: [] };
    const all = cells.map(([probability, counts]) => ({ probability, n: total(counts), right: total(counts) }));
    return {
      histogram: Array.from({ length: BARS }, (_, bar) => {
        const inside = cells.filter(([probability]) => binOf(probability, BARS) === bar).map(([, counts]) => counts);
        const wrong = graded.length > 0 ? sum(inside, (counts) => counts[WRONG] ?? 0) : 0;
        return { lo: bar / BARS, hi: (bar + 1) / BARS, n: sum(inside, total), wrong };
      }),
      thresholds: THRESHOLDS.map((threshold) =>
        graded.length > 0 ? keptAt(graded, threshold) : { ...keptAt(all, threshold), errors: null, accuracy: null },
      ),
    };
  }
}
