import type { ChatSettings } from '../questions/question.js';

/** The one interface of the design. Providers, the local model and the queue are models, and so is each wrapper. */
export interface Model {
  /** Never rejects: whatever goes wrong is in the outcome. */
  ask(request: Request): Promise<Outcome>;
  /** How many open requests keep it busy right now. The run reads no further ahead than that. */
  capacity(): number;
}

export interface Request {
  /** JSON text: a string, an object or a list. */
  readonly state: string;
  readonly questions: readonly WireQuestion[];
  /** The state as the cache knows it, where the user did not choose the order of its fields. */
  readonly identity?: string | undefined;
  /** A pack, which is better split than tried again and again. */
  readonly isDivisible?: boolean;
  /** The requests that a pack was made of. */
  readonly parts?: readonly Request[];
}

/** A question as a model sees it: no placeholders, thresholds or gold. Plain data, made once for a whole run. */
export interface WireQuestion {
  readonly key: string;
  readonly type: 'noul' | 'choice' | 'score';
  readonly instructions: string;
  /** In order. Named `true` and `false` for a noul (either may be absent), by label for a choice, `0`, `1`, … for a score. */
  readonly options: readonly Option[];
  /** The fields that its texts name in backticks. */
  readonly fields?: readonly string[];
  /** Tells apart asks that are the same on the wire, so that each is bought and cached. */
  readonly repetition?: number;
  /** Only for a prompted model. */
  readonly chat?: ChatSettings;
}

export interface Option {
  readonly name: string;
  readonly description: string | null;
}

/** An answer as the service sent it, unknown fields included. */
export interface RawAnswer {
  type: 'noul' | 'choice' | 'score' | 'refusal';
  noul?: number;
  choice?: string;
  score?: number;
  /** By option name. */
  probabilities?: Record<string, number>;
  confidence?: number | null;
  /** A prompted model's whole answer, with `explanation`: a boolean, a label, or a level's index. */
  verdict?: boolean | string | number;
  explanation?: string;
  [field: string]: unknown;
}

export interface Outcome {
  /** One for each question, in the request's order. */
  readonly results: readonly Result[];
  readonly usage: Usage;
  /** Set when the request failed as a whole. Every result then holds it too. */
  readonly failure?: Failure;
  /** What each attempt cost, where they were made by a queue's worker. */
  readonly attempts?: readonly Usage[];
}

export type Result = Answered | { readonly failure: Failure; readonly answer?: undefined };

export interface Answered {
  readonly answer: RawAnswer;
  /** As the service reported it. */
  readonly model: string;
  /** When a cached answer was bought, in milliseconds since 1970. */
  readonly cachedAt?: number;
  /** Other rows were in its request. */
  readonly isPacked?: boolean;
  readonly failure?: undefined;
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  /** USD, or null when unknown. */
  cost: number | null;
}

export type ErrorKind = 'timeout' | 'api_connection' | 'api_status' | 'parse' | 'refusal' | 'input' | 'unknown';

/**
 * What follows from a failure.
 * - `retry`: it may pass. `overloaded` and `throttled` (a 429) also slow the run; `unreachable` is never a row's fault.
 * - `fail`: the row fails. `rejected` too, unless every row is rejected. `too_long` skips the row.
 * - `stop`: the whole run ends.
 */
export type Action = 'retry' | 'overloaded' | 'throttled' | 'unreachable' | 'fail' | 'rejected' | 'too_long' | 'stop';

export interface Failure {
  readonly kind: ErrorKind;
  readonly action: Action;
  readonly message: string;
  readonly retryAfterMs?: number;
}

export const FREE: Usage = Object.freeze({ input_tokens: 0, output_tokens: 0, cost: 0 });

/** A call may have been billed, and nothing says for how much. */
export const UNKNOWN_USAGE: Usage = Object.freeze({ input_tokens: 0, output_tokens: 0, cost: null });

/** What a request gets when the run ends before it is sent. */
export const HALTED: Failure = { kind: 'unknown', action: 'stop', message: 'The run was stopped.' };

export function failed(request: Request, failure: Failure, usage: Usage = FREE): Outcome {
  return { results: request.questions.map(() => ({ failure })), usage, failure };
}

export function addUsage(a: Usage, b: Usage): Usage {
  if (a === FREE) return b;
  if (b === FREE) return a;
  return {
    input_tokens: a.input_tokens + b.input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cost: a.cost === null || b.cost === null ? null : a.cost + b.cost,
  };
}

/** Removes the noise of binary fractions from a price or a cost that was computed. */
export function tidyCost(cost: number): number {
  return Number(cost.toPrecision(12));
}
