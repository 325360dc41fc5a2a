import { questionJson } from '../providers/system-one.js';
import type { Request, WireQuestion } from './model.js';

const REQUEST_TOKENS = 261;
export const DEFAULT_MAX_TOKENS = 4096;
const LONG_INPUT_TOKENS = 2000;
// Between Jev's 4.9 for English prose and 3.9 for dense JSON.
const CHARACTERS_PER_TOKEN = 4.3;

const questionSizes = new WeakMap<object, number>();

/** An estimate. Each UTF-8 byte beyond a character's first adds what other scripts cost over English. */
export function textTokens(text: string): number {
  return text.length / CHARACTERS_PER_TOKEN + (Buffer.byteLength(text) - text.length) * 0.38;
}

export function questionTokens({ instructions, options }: WireQuestion): number {
  let tokens = questionSizes.get(options);
  if (tokens === undefined) {
    tokens = options.reduce(
      (sum, { name, description }) => sum + 6 + textTokens(name) + (description ? 2 + textTokens(description) : 0),
      0,
    );
    questionSizes.set(options, tokens);
  }
  return 9 + textTokens(instructions) + tokens;
}

/** The input tokens that a request is likely to be billed for. */
export function requestTokens({ state, questions }: Request): number {
  return questions.reduce((sum, question) => sum + questionTokens(question), REQUEST_TOKENS + textTokens(state));
}

/** More input tokens than a request can be billed for: a token is at least one byte. */
export function mostTokens({ state, questions }: Request): number {
  const chat = questions[0]?.chat;
  const asked = questions.reduce(
    (sum, question) => sum + Buffer.byteLength(questionJson(question)) + question.key.length,
    0,
  );
  // A chat request has each question twice, in the prompt and in the schema.
  const prompted = chat ? asked + 200 * questions.length + Buffer.byteLength(JSON.stringify(chat)) : 0;
  return 300 + Buffer.byteLength(state) + asked + prompted;
}

export function mostOutputTokens({ questions }: Request): number {
  const chat = questions[0]?.chat;
  if (chat) return chat.max_tokens ?? DEFAULT_MAX_TOKENS;
  // Only a chat model that emulates decisions is billed for output: a number for each option.
  return questions.reduce((sum, { options }) => sum + 50 + 20 * options.length, 0);
}

export function isLongInput(state: string): boolean {
  return state.length > LONG_INPUT_TOKENS && textTokens(state) > LONG_INPUT_TOKENS;
}
