/** Over the length of `a`. Four products a step, as training spends most of its time here. */
export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  let at = 0;
  for (const end = a.length - 3; at < end; at += 4) {
    sum +=
      (a[at] as number) * (b[at] as number) +
      (a[at + 1] as number) * (b[at + 1] as number) +
      ((a[at + 2] as number) * (b[at + 2] as number) + (a[at + 3] as number) * (b[at + 3] as number));
  }
  for (; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

/** Adds to `target` the stretch of `source` that starts at `from`, times `factor`. */
export function addScaled(target: Float32Array, source: Float32Array, factor: number, from = 0): void {
  for (let at = 0; at < target.length; at++)
    target[at] = (target[at] as number) + factor * (source[from + at] as number);
}

/** Scales a vector, in place, to length 1. */
export function toUnit(vector: Float32Array): Float32Array {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  for (let at = 0; at < vector.length; at++) vector[at] = (vector[at] as number) / length;
  return vector;
}

export function logSumExp(values: readonly number[]): number {
  const largest = Math.max(...values);
  return largest + Math.log(values.reduce((sum, value) => sum + Math.exp(value - largest), 0));
}

export function softmax(logits: readonly number[]): number[] {
  const total = logSumExp(logits);
  return logits.map((logit) => Math.exp(logit - total));
}

/** The first, on a tie. */
export function positionOfLargest(values: readonly number[]): number {
  return values.indexOf(Math.max(...values));
}
