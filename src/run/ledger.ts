import { dollars } from '../text.js';
import { type Halt, stopFailure } from './halt.js';
import { addUsage, FREE, failed, HALTED, type Model, type Outcome, type Request } from './model.js';
import { costAt, type Price } from './seat.js';
import { Trigger } from './sleep.js';
import { mostOutputTokens, mostTokens } from './tokens.js';

/** Counts what a run spends, and keeps it under the cap. */
export class Ledger {
  requests = 0;
  inputTokens = 0;
  /** Of the requests whose cost is known. */
  cost = 0;
  unpricedRequests = 0;
  readonly #cap: number | undefined;
  readonly #halt: Halt;
  readonly #released = new Trigger();
  /** What was spent, with the most that each unpriced request can have cost. */
  #committed = 0;
  #reserved = 0;
  #reservations = 0;

  constructor(cap: number | undefined, halt: Halt) {
    this.#cap = cap;
    this.#halt = halt;
  }

  /** Counts every attempt. Under a cap, an attempt first reserves the most that it can cost. */
  metered(model: Model, price: Price | undefined): Model {
    const cap = this.#cap;
    // A service that reports more than its listed price is believed from then on.
    let markup = 1;
    const listed = (input: number, output: number): number => (price ? costAt(price, input, output) : 0);

    const askWithin = async (most: number, request: Request): Promise<Outcome> => {
      const worst = listed(mostTokens(request), mostOutputTokens(request));
      const fits = (): boolean => most > 0 && this.#committed + this.#reserved + worst * markup <= most;
      while (!fits() && this.#reservations > 0 && !this.#halt.failure) await this.#released.next();
      if (!fits()) this.#halt.stop(stopFailure(capMessage(most, this.cost)));
      if (this.#halt.failure) return failed(request, HALTED);

      const reservation = worst * markup;
      this.#reserved += reservation;
      this.#reservations++;
      const outcome = this.#count(await model.ask(request));
      const {
        cost,
        input_tokens: input,
        output_tokens: output,
      } = outcome.attempts?.reduce(addUsage, FREE) ?? outcome.usage;
      if (cost && listed(input, output) > 0) markup = Math.max(markup, cost / listed(input, output));
      this.#committed += cost ?? reservation;
      this.#reserved = --this.#reservations === 0 ? 0 : this.#reserved - reservation;
      this.#released.fire();
      return outcome;
    };

    return {
      ask: (request) =>
        cap === undefined ? model.ask(request).then((outcome) => this.#count(outcome)) : askWithin(cap, request),
      capacity: () => model.capacity(),
    };
  }

  #count(outcome: Outcome): Outcome {
    if (outcome.failure === HALTED && outcome.usage.input_tokens === 0) return outcome;
    for (const { cost, input_tokens: tokens } of outcome.attempts ?? [outcome.usage]) {
      this.requests++;
      this.inputTokens += tokens;
      if (cost === null) this.unpricedRequests++;
      else this.cost += cost;
    }
    return outcome;
  }
}

function capMessage(cap: number, spent: number): string {
  if (cap === 0)
    return 'An answer is not in the cache, and --max-cost 0 allows no request. Raise --max-cost to buy it.';
  return `The next request could pass --max-cost ${cap}; ${dollars(spent)} is spent. Raise --max-cost to go further.`;
}
