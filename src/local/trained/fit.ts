import type { Graded } from '../../report/metrics/calibration.js';
import { addScaled, positionOfLargest } from '../vectors.js';
import { calibrate, calibrated, type Trial } from './calibrate.js';
import type { Features } from './features.js';
import { logitsOf } from './head.js';
import { separate } from './svm.js';

export interface Case {
  readonly features: Features;
  readonly label: number;
  /** Cases with one text are held out together. Undefined for one that is never held out. */
  readonly text: string | undefined;
}

export interface Problem {
  readonly cases: readonly Case[];
  readonly width: number;
  readonly labelCount: number;
}

export interface Fitted {
  /** From all the cases, scaled so that the softmax of their logits is calibrated. */
  readonly weights: Float32Array;
  /** Each case, as answered by weights that were fitted without it. */
  readonly heldOut: readonly Graded[];
}

const FOLDS = 5;

/** `onStep` is awaited every few milliseconds, with the share of the work that is done. */
export async function fit(problem: Problem, onStep: (done: number) => Promise<void>): Promise<Fitted> {
  const { cases, labelCount } = problem;
  const folds = foldsOf(cases);
  const fitWithout = (fold: number): Promise<Float32Array> =>
    fitWeights(
      problem,
      cases.filter((_, at) => folds[at] !== fold),
      (done) => onStep((fold + done) / (FOLDS + 1)),
    );

  const trials: Trial[] = [];
  for (let fold = 0; fold < FOLDS; fold++) {
    const weights = await fitWithout(fold);
    for (const each of cases.filter((_, at) => folds[at] === fold)) {
      trials.push({ logits: logitsOf(weights, labelCount, each.features), label: each.label });
    }
  }
  const calibration = await calibrate(trials, () => onStep(FOLDS / (FOLDS + 1)));
  const weights = (await fitWithout(FOLDS)).map((weight) => weight * calibration.scale);
  // The first column is the constant.
  addScaled(weights.subarray(0, labelCount), Float32Array.from(calibration.offsets), 1);
  return {
    weights,
    heldOut: trials.map(({ logits, label }) => {
      const probabilities = calibrated(logits, calibration);
      return {
        probability: Math.max(...probabilities),
        n: 1,
        right: Number(positionOfLargest(probabilities) === label),
      };
    }),
  };
}

/** Deals each label's texts round the folds. A repeat follows its first copy, or it would be tested on itself. */
function foldsOf(cases: readonly Case[]): (number | undefined)[] {
  const folds = new Map<string | undefined, number | undefined>([[undefined, undefined]]);
  for (const { text } of cases.toSorted((a, b) => a.label - b.label)) {
    if (!folds.has(text)) folds.set(text, folds.size % FOLDS);
  }
  return cases.map(({ text }) => folds.get(text));
}

/** Sets each label against all the others. */
async function fitWeights(
  { width, labelCount }: Problem,
  cases: readonly Case[],
  onStep: (done: number) => Promise<void>,
): Promise<Float32Array> {
  const labels = Int32Array.from(cases, ({ label }) => label);
  const points = cases.map(({ features }) => features);
  const weights = new Float32Array(width * labelCount);
  for (let label = 0; label < labelCount; label++) {
    const own = await separate(
      points,
      (at) => labels[at] === label,
      width,
      () => onStep(label / labelCount),
    );
    own.forEach((weight, column) => (weights[column * labelCount + label] = weight));
  }
  return weights;
}
