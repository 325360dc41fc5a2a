import { isObject } from '../rows/exact-json.js';
import type { Request, Usage } from '../run/model.js';
import type { Price } from '../run/seat.js';

/** What is particular to one hosted service. */
export interface Service {
  readonly name: string;
  readonly keyVariable: string;
  readonly baseVariable: string;
  readonly defaultBase: string;
  /** An ending that people add to the base URL, and that the paths below already have. */
  readonly redundantEnding?: RegExp;
  /** Whether other servers speak its protocol, so that a base URL of the user's own needs no key. */
  readonly isSelfHostable?: boolean;
  readonly decisions?: { readonly path: string; readonly dialect: Dialect };
  /** The path under which it serves `/chat/completions`. */
  readonly chatPath?: string;
  readonly catalogue?: { readonly path: string; read(body: unknown): Listing[] | undefined };
  /** The most questions in one request, for models other than Jev. */
  readonly maxQuestions: number;
}

/** A translation between classifyq's requests and one wire format. */
export interface Dialect {
  encode(model: string, request: Request): string;
  decode(body: Record<string, unknown>, request: Request): Decoded;
}

export interface Decoded {
  /** In the request's order and in the shape of a RawAnswer, not yet checked. */
  readonly answers: readonly unknown[];
  /** `cost` is the reported one. Undefined when the reply has no usage. */
  readonly usage: Usage | undefined;
  /** Says why answers are missing, where the reply shows it. */
  readonly fault?: string;
  /** The keys of questions that the server answered on a shortened input. */
  readonly cut?: readonly string[];
}

export type ModelKind = 'classify' | 'chat' | 'embedding';

/** A model that a key can call. */
export interface Listing {
  readonly id: string;
  readonly kinds: readonly ModelKind[];
  readonly enabled: boolean;
  readonly price?: Price | undefined;
  readonly contextTokens?: number | undefined;
  /** A name without its provider that also means this model. */
  readonly bareName?: string | undefined;
}

export function amountOf(value: unknown): number | undefined {
  const amount = typeof value === 'string' && value !== '' ? Number(value) : value;
  return typeof amount === 'number' && Number.isFinite(amount) && amount >= 0 ? amount : undefined;
}

export function usageOf(input: unknown, output: unknown, cost: unknown): Usage | undefined {
  const [tokens, reported] = [amountOf(input), amountOf(cost)];
  if (tokens === undefined && reported === undefined) return undefined;
  return { input_tokens: tokens ?? 0, output_tokens: amountOf(output) ?? 0, cost: reported ?? null };
}

/** The objects of a list, or undefined when it is no list. */
export function entriesOf(list: unknown): Record<string, unknown>[] | undefined {
  return Array.isArray(list) ? list.filter((entry) => typeof entry === 'object' && entry !== null) : undefined;
}

/** The value as an object to read fields from. Anything else has none. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}

/** The JSON object in a text, or undefined when it holds anything else. */
export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
