import type { Judge, Route } from '../questions/question.js';
import type { Model, WireQuestion } from './model.js';
import type { Settings } from './options.js';

/** USD per million tokens. */
export interface Price {
  readonly input: number;
  readonly output: number;
}

/** All that planning, caching and the cost cap need to know about a model. Plain data, with no key in it. */
export interface Seat {
  /** As the user wrote it. */
  readonly name: string;
  /** Where rows go, in words. */
  readonly destination: string;
  /** With `model`, says whose answers these are in the cache. */
  readonly endpoint: string;
  readonly model: string;
  readonly route: Route | 'local';
  readonly price: Price | undefined;
  /** The limit on the state and the longest question, where known. */
  readonly contextTokens: number | undefined;
  readonly maxQuestions: number;
}

export interface SeatRequest {
  readonly judge: Judge;
  readonly questions: readonly WireQuestion[];
  /** Another judge takes over when this one fails, so its failures are no reason to wait. */
  readonly hasStandIn: boolean;
}

export interface SeatedModel {
  readonly seat: Seat;
  readonly model: Model;
}

/** Where requests are answered: in this process, or by a queue's workers. */
export interface Backend {
  /** The model to use when none is named. */
  defaultModel(): Promise<string>;
  /** Refuses, without any request, a judge that cannot be asked. */
  check(judge: Judge): void;
  /** One for each request, in order. */
  open(requests: readonly SeatRequest[]): Promise<SeatedModel[]>;
  /** Cuts whatever is still in flight. */
  close(): Promise<void>;
}

/** In USD. */
export function costAt(price: Price, inputTokens: number, outputTokens: number): number {
  return (inputTokens * price.input + outputTokens * price.output) / 1e6;
}

export function localSeat(name: string, identity: string): Seat {
  const price = { input: 0, output: 0 };
  return {
    name,
    destination: 'this machine',
    endpoint: identity,
    model: 'local',
    route: 'local',
    price,
    contextTokens: undefined,
    maxQuestions: 1000,
  };
}

/** Gives `--price` to the hosted models that have no listed price, or to all of them when each has one. */
export function withPrice(seats: readonly Seat[], price: Settings['price']): Seat[] {
  const areAllListed = seats.every((seat) => seat.price);
  return seats.map((seat) => {
    if (!price || seat.route === 'local' || (seat.price && !areAllListed)) return seat;
    const output = price.output ?? seat.price?.output ?? (seat.route === 'chat' ? price.input : 0);
    return { ...seat, price: { input: price.input, output } };
  });
}
