import type { Answer } from '../../verdicts/answer.js';
import type { Basics } from '../figures.js';
import { count, increment, Mean, total, zeros } from '../metrics/arithmetic.js';
import { accuracyInterval } from '../metrics/significance.js';
import type { Verdict } from '../verdict.js';

/** The figures of a question that need no gold. */
export class BasicsTally {
  readonly #counts: number[];
  readonly #skips = new Map<string, number>();
  readonly #value = new Mean();
  readonly #pass = new Mean();
  #failed = 0;
  #missing = 0;

  constructor(private readonly labels: readonly string[]) {
    this.#counts = zeros(labels.length);
  }

  add(verdict: Verdict | undefined, answer: Answer | undefined, rowFailed: boolean): void {
    if (verdict) {
      increment(this.#counts, verdict.position);
      this.#value.add(verdict.value);
      this.#pass.add(verdict.pass);
    } else if (answer?.skipped) count(this.#skips, answer.skipped);
    else if (rowFailed) this.#failed += 1;
    else this.#missing += 1;
  }

  figures(): Basics {
    const skips = [...this.#skips].filter(([reason]) => reason !== 'not_applicable');
    const { n: judged, value: passRate } = this.#pass;
    return {
      n: total(this.#counts),
      not_applicable: this.#skips.get('not_applicable') ?? 0,
      skipped: total(skips.map(([, n]) => n)),
      skip_reasons: Object.fromEntries(skips),
      failed: this.#failed,
      missing: this.#missing,
      counts: byLabel(this.labels, this.#counts),
      mean: this.#value.value,
      pass_rate: passRate,
      pass_rate_interval: accuracyInterval(Math.round((passRate ?? 0) * judged), judged),
    };
  }
}

export function byLabel<Item>(labels: readonly string[], items: readonly Item[]): Record<string, Item> {
  return Object.fromEntries(items.map((item, at) => [labels[at], item]));
}
