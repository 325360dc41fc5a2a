import type { Question } from '../../questions/question.js';
import { toWire } from '../../questions/wire.js';
import type { Answer } from '../../verdicts/answer.js';
import type { GoldFigures } from '../figures.js';
import { increment, Mean, ratio, sum, total, zeros } from '../metrics/arithmetic.js';
import { bestThreshold, FOLDS } from '../metrics/best-threshold.js';
import { auroc, calibrationError, type Graded, reliability } from '../metrics/calibration.js';
import { type Confusion, kappa, labelFigures, macroF1, rankCorrelation, sumOver } from '../metrics/confusion.js';
import { accuracyInterval } from '../metrics/significance.js';
import type { Verdict } from '../verdict.js';
import { byLabel } from './basics.js';
import { Histogram } from './histogram.js';

type Scores = Omit<GoldFigures, 'unknown_gold' | 'unknown_gold_values'>;

/** A question's verdicts against their true labels. */
export class GoldTally {
  readonly #confusion: number[][];
  readonly #brier = new Mean();
  #lacksDistribution = false;
  /** Values by gold level for a score, and by fold and gold for a yes/no. */
  readonly #values: Histogram;
  readonly #dealt = [0, 0];
  /** The keys of `probabilities`. */
  readonly #wireNames: readonly string[];

  constructor(
    private readonly question: Question,
    private readonly labels: readonly string[],
  ) {
    this.#wireNames = toWire(question).options.map(({ name }) => name);
    this.#confusion = labels.map(() => zeros(labels.length));
    this.#values = new Histogram(question.kind === 'noul' ? 2 * FOLDS : labels.length);
  }

  get confusion(): Confusion {
    return this.#confusion;
  }

  add({ position, probability, value }: Verdict, answer: Answer, gold: number): void {
    const { kind } = this.question;
    increment(this.#confusion[gold] ?? [], position);
    if (kind === 'score') this.#values.add(value ?? this.question.scores[position] ?? 0, gold);
    if (probability === null) return;
    if (kind !== 'noul') {
      this.#addDistribution(answer.probabilities, this.#wireNames[gold] ?? '');
      return;
    }
    this.#brier.add((Number(position === gold) - probability) ** 2);
    if (value === null) return;
    // Each answer's rows are dealt to the folds in turn, so that every fold gets its share of the rarer one.
    increment(this.#dealt, gold);
    this.#values.add(Math.floor(value * 100 + 1e-9) / 100, 2 * ((this.#dealt[gold] ?? 0) % FOLDS) + gold);
  }

  figures(graded: readonly Graded[], bins: number): Scores {
    const { labels, confusion } = this;
    const n = sum(confusion, total);
    const right = sumOver(confusion, (gold, answer) => Number(gold === answer));
    return {
      n_gold: n,
      accuracy: ratio(right, n),
      accuracy_interval: accuracyInterval(right, n),
      macro_f1: macroF1(confusion),
      kappa: kappa(confusion),
      brier: this.#lacksDistribution ? null : this.#brier.value,
      ece: calibrationError(graded, bins),
      auroc: auroc(graded),
      ...this.#figuresOfKind(n),
      labels: byLabel(labels, labelFigures(confusion)),
      confusion: byLabel(
        labels,
        confusion.map((row) => byLabel(labels, row)),
      ),
      reliability: reliability(graded, bins),
    };
  }

  #addDistribution(probabilities: Answer['probabilities'], goldName: string): void {
    let [mass, squares, ofGold] = [0, 0, 0];
    for (const name in probabilities) {
      const probability = probabilities[name] ?? 0;
      mass += probability;
      squares += probability * probability;
      if (name === goldName) ofGold = probability;
    }
    // A score over only the rows that happen to have a whole distribution would flatter the model.
    if (!(mass >= 0.95) && Object.keys(probabilities ?? {}).length < this.labels.length) this.#lacksDistribution = true;
    this.#brier.add(squares - 2 * ofGold + 1);
  }

  #figuresOfKind(n: number): Partial<Scores> {
    const { kind, goodAnswer } = this.question;
    const cells = this.#values.cells();
    if (kind === 'score') {
      const levelsOff = sumOver(this.confusion, (gold, answer) => Math.abs(gold - answer));
      return {
        mean_error: ratio(levelsOff, n),
        rank_correlation: rankCorrelation(cells.map(([, counts]) => counts)),
        weighted_kappa: kappa(this.confusion, (gold, answer) => (gold - answer) ** 2),
      };
    }
    if (kind !== 'noul') return {};
    const valued = cells.flatMap(([value, counts]) =>
      zeros(FOLDS).map((_, fold) => ({ value, fold, yes: counts[2 * fold] ?? 0, no: counts[2 * fold + 1] ?? 0 })),
    );
    return { best_threshold: bestThreshold(valued, goodAnswer) };
  }
}
