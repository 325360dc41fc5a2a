import { UsageError } from '../../errors.js';
import type { Request, Result, WireQuestion } from '../model.js';
import type { Seat } from '../seat.js';
import { questionTokens, textTokens } from '../tokens.js';

/** A window holds this many packs' worth of rows, which are shuffled, because packs of similar rows score worse. */
export const PACKS_IN_WINDOW = 16;

const SMALLEST_CONTEXT = 8192;
// The estimate of tokens can be a fifth too low.
const SAFE_SHARE = 0.8;
const itemQuestions = new WeakMap<WireQuestion, WireQuestion[]>();

export function canPack({ route, model, contextTokens = SMALLEST_CONTEXT }: Seat): boolean {
  return route === 'decisions' && contextTokens >= SMALLEST_CONTEXT && !/laya/i.test(model);
}

export function requirePackable(seats: readonly Seat[]): void {
  if (seats.some(canPack)) return;
  throw new UsageError(
    `--pack needs a hosted decision model with a long context, which ${seats[0]?.name} is not. Remove it.`,
  );
}

/** Requests with the same value ask the same questions, and can share a pack. */
export function signatureOf({ questions }: Request): string {
  return JSON.stringify([questions[0]?.repetition, ...questions.map(({ key }) => key)]);
}

/** Shuffles one window of rows, the same way each time, and deals them into packs that fit the model's limits. */
export function dealPacks<Item extends { readonly request: Request }>(
  window: readonly Item[],
  size: number,
  seat: Seat,
): Item[][] {
  const questions = window[0]?.request.questions.map((question) => questionTokens(forItem(question, size))) ?? [];
  const perRow = questions.reduce((sum, tokens) => sum + tokens, 0);
  const limit = Math.min(seat.contextTokens ?? SMALLEST_CONTEXT, 32_768) * SAFE_SHARE;
  const mostRows = Math.min(size, Math.floor(seat.maxQuestions / questions.length));
  const longest = Math.max(...questions);
  const packs: Item[][] = [];
  let stateTokens = 0;
  for (const item of shuffled(window)) {
    const tokens = textTokens(item.request.state) + 4;
    const pack = packs.at(-1);
    stateTokens += tokens;
    if (
      pack &&
      pack.length < mostRows &&
      stateTokens + longest <= limit &&
      stateTokens + (pack.length + 1) * perRow <= 2 * limit
    ) {
      pack.push(item);
    } else {
      packs.push([item]);
      stateTokens = tokens;
    }
  }
  return packs;
}

/** The keyed layout: each row under `item_N`, and each question once for each row. One row goes as it is. */
export function packRequest(requests: readonly Request[]): Request {
  if (requests.length === 1) return requests[0] as Request;
  return {
    state: `{${requests.map(({ state }, at) => `"item_${at + 1}":${state}`).join(',')}}`,
    questions: requests.flatMap(({ questions }, at) => questions.map((question) => forItem(question, at + 1))),
    isDivisible: true,
    parts: requests,
  };
}

/** One row's part of a pack's results, where each row was asked `count` questions. */
export function resultsOfRow(results: readonly Result[], at: number, count: number): Result[] {
  return results
    .slice(at * count, (at + 1) * count)
    .map((result) => (result.failure ? result : { answer: result.answer, model: result.model, isPacked: true }));
}

/** In a pack, a failure or a refusal may be another row's doing. */
export function isUnanswered({ answer }: Result): boolean {
  return !answer || answer.type === 'refusal';
}

function forItem(question: WireQuestion, number: number): WireQuestion {
  let variants = itemQuestions.get(question);
  if (!variants) itemQuestions.set(question, (variants = []));
  if (variants[number]) return variants[number];
  const item = `item_${number}`;
  const fields = [...new Set(question.fields)];
  const pointed = (text: string): string =>
    text.replace(/`([^`]+)`/g, (whole, name: string) => (fields.includes(name) ? `\`${item}.${name}\`` : whole));
  const isPointing = question.options.some(({ description }) => description && pointed(description) !== description);
  variants[number] = {
    key: `${item}_${question.key}`,
    type: question.type,
    instructions: `${pointed(question.instructions)}\nConsider ${item} alone and disregard all other items.`,
    options: isPointing
      ? question.options.map(({ name, description }) => ({ name, description: description && pointed(description) }))
      : question.options,
  };
  return variants[number];
}

function shuffled<Item>(items: readonly Item[]): Item[] {
  const order = [...items];
  let seed = 1;
  for (let at = order.length - 1; at > 0; at--) {
    seed = (seed * 48_271) % 2_147_483_647;
    const other = seed % (at + 1);
    [order[at], order[other]] = [order[other] as Item, order[at] as Item];
  }
  return order;
}
