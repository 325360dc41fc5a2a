import type { Kind } from '../questions/question.js';
import type { BestThreshold } from './metrics/best-threshold.js';
import type { Bin } from './metrics/calibration.js';
import type { LabelFigures } from './metrics/confusion.js';
import type { CutOff, Kept } from './metrics/cut-off.js';
import type { Interval } from './metrics/significance.js';

/** What `report --json` prints. A figure that the rows cannot give is null. */
export interface Report {
  rows: number;
  /** Rows with an `error_kind`. */
  failed: number;
  /** Those rows by `error_kind`. */
  errors: Record<string, number>;
  /** What the run paid, in USD. Null when any row's cost is unknown. */
  cost: number | null;
  /** Rows by the model that answered. */
  models: Record<string, number>;
  questions: Record<string, QuestionFigures>;
  /** What a reader should know before trusting the figures. */
  warnings: string[];
  baseline?: Pairing;
  gates?: GateResult[];
}

export interface GateResult {
  passed: boolean;
  /** The gate and its figure, and what else made it fail. */
  message: string;
}

export interface QuestionFigures extends Basics, Partial<GoldFigures & JuryFigures & PairFigures> {
  kind: Kind;
  /** Verdicts marked `long_input`. Null from a table. */
  long_input: number | null;
  without_long: Basics | null;
  /** With `excludeLong`, which makes `without_long` the headline. */
  with_long?: Basics;
  /** Verdicts whose `pass` is not what the question file now gives. */
  stale: number;
  /** Verdicts by their probability, in 20 equal bins. */
  histogram: { lo: number; hi: number; n: number; wrong: number }[];
  thresholds: (Omit<Kept, 'errors'> & { errors: number | null })[];
  baseline?: Comparison;
}

export interface Basics {
  /** Rows with a verdict. */
  n: number;
  not_applicable: number;
  /** Rows skipped for any other reason. */
  skipped: number;
  skip_reasons: Record<string, number>;
  /** Failed rows that have no answer to this question. */
  failed: number;
  /** Other rows that have none: they were not asked it. */
  missing: number;
  counts: Record<string, number>;
  mean: number | null;
  pass_rate: number | null;
  pass_rate_interval: Interval;
}

export interface GoldFigures {
  /** Rows with a verdict and a gold value that fits a label. */
  n_gold: number;
  /** Rows with a verdict and a gold value that fits none. */
  unknown_gold: number;
  unknown_gold_values: { value: string; n: number }[];
  accuracy: number | null;
  accuracy_interval: Interval;
  macro_f1: number | null;
  kappa: number | null;
  brier: number | null;
  ece: number | null;
  auroc: number | null;
  labels: Record<string, LabelFigures>;
  /** By gold, then by answer. */
  confusion: Record<string, Record<string, number>>;
  reliability: Bin[];
  /** Score: the mean number of levels between the label and gold. */
  mean_error?: number | null;
  /** Score: Spearman's, between `value` and gold. */
  rank_correlation?: number | null;
  /** Score: kappa with quadratic weights. */
  weighted_kappa?: number | null;
  /** Yes/no. */
  best_threshold?: BestThreshold;
  /** With `targetAccuracy`. */
  cut_off?: CutOff;
  /** With `mistakes`: the surest first. */
  mistakes?: Mistake[];
}

export interface Mistake {
  index: number;
  gold: string;
  label: string;
  probability: number | null;
  text: string;
}

export interface JuryFigures {
  /** The mean share of a row's votes that went to its commonest label, split rows included. */
  agreement: number | null;
  alpha: number | null;
  judges: JudgeFigures[];
}

export interface JudgeFigures {
  model: string;
  decisive: number;
  abstained: number;
  failed: number;
  n_gold: number;
  accuracy: number | null;
  position_bias: number | null;
}

export interface PairFigures {
  /** Among the pairs that `a` or `b` won. */
  win_rate: Record<'a' | 'b', number | null>;
  win_rate_interval: Record<'a' | 'b', Interval>;
  /** The share of votes that changed with the order. */
  position_bias: number | null;
  /** How often a call that took a side took the one shown first. 0.5 is fair. */
  first_shown_rate: number | null;
}

/** How the rows of two runs lined up. */
export interface Pairing {
  paired: number;
  only_old: number;
  only_new: number;
  /** Rows paired by `index`, because their fields, gold aside, are in no row of the other run. */
  rows_differ: number;
}

/** One question in two runs, over the rows that have a verdict in both. */
export interface Comparison {
  n: number;
  /** Rows with a verdict only in the old run, and only in the new. */
  lost: number;
  gained: number;
  flipped: number;
  flips: { from: string; to: string; n: number }[];
  /** The first thousand. */
  flipped_rows: { index: number; from: string; to: string; gold: string | null; text: string }[];
  mean: Change;
  pass_rate: Change;
  accuracy?: Change;
}

export interface Change {
  before: number | null;
  after: number | null;
  change: number | null;
  /** The chance of a change this large from noise alone. */
  p_value: number | null;
}
