import type { Price } from '../run/seat.js';

export interface KnownModel {
  readonly price: Price;
  /** The state and the longest question. */
  readonly contextTokens: number;
}

export const JEV = /(?:^|\/)jev(?:-|$)/;

// As published in October 2026.
const DECISION_MODELS: readonly [RegExp, KnownModel][] = [
  [JEV, { price: { input: 0.042, output: 0 }, contextTokens: 32_768 }],
  [/^orq\/decider-4b$/, { price: { input: 0.035, output: 0 }, contextTokens: 32_768 }],
  [/^(?:openai\/)?gpt-6-luna(?:-decisions)?$/, { price: { input: 0.1, output: 0 }, contextTokens: 1_050_000 }],
];

/** What is published about a decision model, for when no catalogue says. */
export function knownDecisionModel(model: string): KnownModel | undefined {
  return DECISION_MODELS.find(([pattern]) => pattern.test(model))?.[1];
}
