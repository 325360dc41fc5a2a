import type { SkipReason } from './answer.js';

export const SKIP_REASONS: Readonly<Record<SkipReason, string>> = {
  empty: 'Not asked: the selected fields are empty.',
  too_long: "Not answered: the row is over the model's limit.",
  inconclusive: 'The judges reached no verdict.',
  not_applicable: 'The question does not apply.',
};

export function noulReason(label: boolean, probability: number, value: number, threshold: number): string {
  const digits = digitsFor(value, threshold);
  return `The answer is ${label ? 'yes' : 'no'}, with probability ${probability.toFixed(digits)}; ${comparison(value, threshold, digits)}.`;
}

export function choiceReason(label: string, probability: number | null): string {
  return `${naming(label, probability)}.`;
}

export function scoreReason(label: string, probability: number | null, value: number, threshold: number): string {
  return `${naming(label, probability)}; ${comparison(value, threshold)}.`;
}

export function comparison(value: number, threshold: number, digits = digitsFor(value, threshold)): string {
  return `the value ${value.toFixed(digits)} ${value >= threshold ? 'meets' : 'is under'} the threshold ${threshold}`;
}

function naming(label: string, probability: number | null): string {
  return `The answer is "${label}"${probability === null ? '' : `, with probability ${probability.toFixed(2)}`}`;
}

/** The fewest decimals, from two, at which the value still shows on its side of the threshold. */
function digitsFor(value: number, threshold: number): number {
  if (Math.abs(value - threshold) > 0.005) return 2;
  let digits = 2;
  while (digits < 10 && Math.sign(Number(value.toFixed(digits)) - threshold) !== Math.sign(value - threshold)) digits++;
  return digits;
}
