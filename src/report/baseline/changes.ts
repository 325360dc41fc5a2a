import { labelsOf, type Question } from '../../questions/question.js';
import type { Change, Comparison } from '../figures.js';
import { count, denoise, Mean, ratio, total } from '../metrics/arithmetic.js';
import { pairedTTest, signTest } from '../metrics/significance.js';
import type { Judged } from './snapshot.js';

export const FLIPPED_ROWS = 1000;

/** One question's verdicts in two runs, a pair at a time. */
export class Changes {
  readonly #labels: readonly string[];
  readonly #counts = { n: 0, lost: 0, gained: 0 };
  /** By `from * labels + to`. */
  readonly #flips = new Map<number, number>();
  readonly #rows: Comparison['flipped_rows'] = [];
  readonly #value = new Paired();
  readonly #pass = new Paired();
  readonly #right = new Paired();

  constructor(readonly question: Question) {
    this.#labels = labelsOf(question);
  }

  add(before: Judged | undefined, after: Judged | undefined, index: number, text: () => string): void {
    if (before || after) this.#counts[!after ? 'lost' : !before ? 'gained' : 'n'] += 1;
    if (!before || !after) return;
    const gold = after.gold ?? before.gold;
    this.#value.add(before.value, after.value);
    this.#pass.add(before.pass, after.pass);
    if (gold !== undefined) this.#right.add(before.position === gold, after.position === gold);
    if (before.position === after.position) return;
    const key = before.position * this.#labels.length + after.position;
    count(this.#flips, key);
    if (this.#rows.length === FLIPPED_ROWS) return;
    this.#rows.push({ index, ...this.#flip(key), gold: this.#labels[gold ?? -1] ?? null, text: text() });
  }

  figures(): Comparison {
    return {
      ...this.#counts,
      flipped: total([...this.#flips.values()]),
      mean: this.#value.figures('t'),
      pass_rate: this.#pass.figures('sign'),
      ...(this.question.gold !== undefined && { accuracy: this.#right.figures('sign') }),
      flips: [...this.#flips].sort(([, a], [, b]) => b - a).map(([key, n]) => ({ ...this.#flip(key), n })),
      flipped_rows: this.#rows.toSorted((a, b) => a.index - b.index),
    };
  }

  #flip(key: number): { from: string; to: string } {
    const labels = this.#labels;
    return { from: labels[Math.floor(key / labels.length)] ?? '', to: labels[key % labels.length] ?? '' };
  }
}

/** The same measure of the same rows, before and after. */
class Paired {
  readonly #before = new Mean();
  readonly #after = new Mean();
  #differences = 0;
  #squares = 0;

  add(before: number | boolean | null, after: number | boolean | null): void {
    if (before === null || after === null) return;
    this.#before.add(before);
    this.#after.add(after);
    const difference = denoise(Number(after) - Number(before));
    this.#differences += difference;
    this.#squares += difference ** 2;
  }

  /** The sign test is for a measure that is 0 or 1, where the squares count the rows that moved. */
  figures(test: 't' | 'sign'): Change {
    const [n, net, squares] = [this.#before.n, this.#differences, this.#squares];
    const p = test === 't' ? pairedTTest(n, net, squares) : signTest((squares + net) / 2, (squares - net) / 2);
    return { before: this.#before.value, after: this.#after.value, change: ratio(net, n), p_value: n === 0 ? null : p };
  }
}
