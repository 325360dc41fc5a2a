import { sum } from '../../report/metrics/arithmetic.js';
import { softmax } from '../vectors.js';

/** An example's logits, from weights that were fitted without it. */
export interface Trial {
  readonly logits: readonly number[];
  readonly label: number;
}

/** A calibrated logit is `scale` times the fitted one, plus its label's offset. */
export interface Calibration {
  readonly scale: number;
  readonly offsets: readonly number[];
}

type Pair = readonly [number, number];

/** How hard both numbers are drawn towards 0, so that a few trials that are all right do not give certainty. */
const SHRINKAGE: Pair = [0.02, 1];
const STEPS = 12;

/**
 * The calibration under which the trials are likeliest, by Newton's method. It has two numbers: the scale, and how far
 * to lean against common labels, which a fit to few examples favours too much.
 */
export async function calibrate(trials: readonly Trial[], pause: () => Promise<void>): Promise<Calibration> {
  const counts = (trials[0] as Trial).logits.map((_, at) => sum(trials, ({ label }) => Number(label === at)));
  const rarities = counts.map((count) => Math.log(trials.length / Math.max(1, count)));
  const at = ([scale, lean]: Pair): Calibration => ({ scale, offsets: rarities.map((rarity) => lean * rarity) });

  let best = { point: [1, 0] as Pair, loss: Infinity };
  let point = best.point;
  for (let step = 0; step < STEPS; step++) {
    const calibration = at(point);
    const [scale, lean] = point;
    let loss = (SHRINKAGE[0] * scale ** 2 + SHRINKAGE[1] * lean ** 2) / 2;
    let [slopeX, slopeY] = [SHRINKAGE[0] * scale, SHRINKAGE[1] * lean];
    let [xx, yy, xy] = [...SHRINKAGE, 0];
    for (const { logits, label } of trials) {
      const probabilities = calibrated(logits, calibration);
      const centred = (values: readonly number[]): number[] => {
        const mean = sum(probabilities, (probability, k) => probability * (values[k] as number));
        return values.map((value) => value - mean);
      };
      const [x, y] = [centred(logits), centred(rarities)];
      const covariance = (a: number[], b: number[]): number =>
        sum(probabilities, (probability, k) => probability * (a[k] as number) * (b[k] as number));
      loss -= Math.log(probabilities[label] as number);
      [slopeX, slopeY] = [slopeX - (x[label] as number), slopeY - (y[label] as number)];
      [xx, yy, xy] = [xx + covariance(x, x), yy + covariance(y, y), xy + covariance(x, y)];
      await pause();
    }
    if (loss < best.loss) {
      best = { point, loss };
      const determinant = xx * yy - xy ** 2;
      point = [scale - (yy * slopeX - xy * slopeY) / determinant, lean - (xx * slopeY - xy * slopeX) / determinant];
    } else {
      point = [(scale + best.point[0]) / 2, (lean + best.point[1]) / 2];
    }
  }
  // Where the rows say nothing of their labels, chance can make the scale negative.
  return at([Math.max(0, best.point[0]), best.point[1]]);
}

export function calibrated(logits: readonly number[], { scale, offsets }: Calibration): number[] {
  return softmax(logits.map((logit, label) => scale * logit + (offsets[label] as number)));
}
