import type { Failure, RawAnswer, WireQuestion } from '../run/model.js';
import { positionOfLargest } from './vectors.js';

/** Probabilities in the order of a question's options (for a noul: yes, then no), or why there are none. */
export type Judgement = number[] | Failure;

/** The answer in the shape that hosted decision models give, with their formulas for confidence. */
export function toAnswer({ type, options }: WireQuestion, exact: readonly number[]): RawAnswer {
  if (type === 'noul') return { type, noul: rounded(exact[0] as number) };
  const probabilities = Object.fromEntries(options.map(({ name }, at) => [name, rounded(exact[at] as number)]));
  const top = positionOfLargest(exact);
  const count = exact.length;
  if (type === 'choice') {
    const confidence = count === 1 ? 1 : (count * (exact[top] as number) - 1) / (count - 1);
    return { type, choice: options[top]?.name, probabilities, confidence: rounded(Math.max(0, confidence)) };
  }
  const spread = exact.reduce((sum, probability, level) => sum + probability * Math.abs(level - top), 0);
  const evenSpread = exact.reduce((sum, _, level) => sum + Math.abs(level - (count - 1) / 2), 0) / count;
  return {
    type,
    score: rounded(exact.reduce((sum, probability, level) => sum + probability * level, 0)),
    probabilities,
    legend: Object.fromEntries(options.map(({ name, description }) => [name, description])),
    confidence: rounded(Math.max(0, 1 - spread / evenSpread)),
  };
}

function rounded(value: number): number {
  return Math.round(value * 1e5) / 1e5;
}
