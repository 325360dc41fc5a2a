import { addScaled, dot } from '../vectors.js';
import type { Features } from './features.js';

/** What a mistake costs, against large weights. */
const COST = 2;
/** Fitting ends when no row is further than this from its right margin. */
const TOLERANCE = 0.1;
const MOST_PASSES = 100;

/**
 * The weights of a linear support vector machine with squared hinge loss, by dual coordinate descent. It needs no
 * step size, and soon leaves out the rows that are well beyond the margin, which with many labels is nearly all.
 * `pause` is awaited after each pass.
 */
export async function separate(
  points: readonly Features[],
  isAbove: (at: number) => boolean,
  width: number,
  pause: () => Promise<void>,
): Promise<Float32Array> {
  const weights = new Float32Array(width);
  const pulls = new Float64Array(points.length);
  const all = points.map((_, at) => at);
  let active = all;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const isWhole = active === all;
    let worst = 0;
    active = scattered(active, pass).filter((at) => {
      const point = points[at] as Features;
      const pull = pulls[at] as number;
      const side = isAbove(at) ? 1 : -1;
      const gradient = side * product(weights, point) - 1 + pull / (2 * COST);
      if (pull === 0 && gradient >= 0) return gradient < TOLERANCE;
      worst = Math.max(worst, Math.abs(gradient));
      const next = Math.max(0, pull - gradient / (point.squaredLength + 1 / (2 * COST)));
      pulls[at] = next;
      move(weights, point, side * (next - pull));
      return true;
    });
    await pause();
    if (worst < TOLERANCE && isWhole) break;
    if (worst < TOLERANCE) active = all;
  }
  return weights;
}

function product(weights: Float32Array, { dense, columns, values }: Features): number {
  let sum = dot(dense, weights);
  for (let at = 0; at < columns.length; at++)
    sum += (weights[columns[at] as number] as number) * (values[at] as number);
  return sum;
}

function move(weights: Float32Array, { dense, columns, values }: Features, step: number): void {
  addScaled(weights.subarray(0, dense.length), dense, step);
  for (let at = 0; at < columns.length; at++) {
    const column = columns[at] as number;
    weights[column] = (weights[column] as number) + step * (values[at] as number);
  }
}

/** Another order for each pass, and the same in every training. */
function scattered(positions: readonly number[], pass: number): number[] {
  const stride = Math.imul(2 * pass + 1, 0x9e3779b1);
  return positions.toSorted((a, b) => Math.imul(a, stride) - Math.imul(b, stride));
}
