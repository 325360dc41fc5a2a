import type { LocalModel } from '../local/open.js';
import { Describer } from '../providers/describe.js';
import { Http } from '../providers/http.js';
import { provider } from '../providers/provider.js';
import { defaultModel, hostedModel, isLocal, requireKey, type Target } from '../providers/target.js';
import type { Judge } from '../questions/question.js';
import type { Notes } from './cache/store.js';
import type { Halt } from './halt.js';
import type { Model } from './model.js';
import type { Settings } from './options.js';
import { Health, probeOf } from './pace/health.js';
import { Pacer } from './pace/pacer.js';
import { retrying } from './pace/retry.js';
import { type Backend, localSeat, type Seat, type SeatedModel, type SeatRequest, withPrice } from './seat.js';

export interface DirectOptions {
  readonly settings: Settings;
  readonly halt: Halt;
  readonly notes: () => Promise<Notes | undefined>;
  /** Wraps each single attempt, to count and trace it. */
  readonly observed: (model: Model, seat: Seat) => Model;
  /** Whether the run has answers from elsewhere, such as the cache. */
  readonly hasAnswers: () => boolean;
}

interface Found {
  readonly seat: Seat;
  readonly target?: Target;
  readonly local?: Model;
}

/** Answers requests in this process. */
export class Direct implements Backend {
  readonly #options: DirectOptions;
  readonly #http: Http;
  readonly #describer: Describer;
  /** With nothing to spend, no service is called, and no key is needed. */
  readonly #isOnline: boolean;
  readonly #pacers = new Map<string, Pacer>();
  readonly #health = new Map<string, Health>();
  readonly #locals: LocalModel[] = [];

  constructor(options: DirectOptions) {
    const { env, notify, maxCost } = options.settings;
    this.#options = options;
    this.#http = new Http(env);
    this.#isOnline = maxCost !== 0;
    this.#describer = new Describer({ http: this.#isOnline ? this.#http : undefined, notes: options.notes, notify });
  }

  async defaultModel(): Promise<string> {
    return defaultModel(this.#options.settings.env, this.#isOnline);
  }

  check(judge: Judge): void {
    if (isLocal(judge.model)) return;
    const hosted = hostedModel(judge, this.#options.settings.env);
    if (this.#isOnline) requireKey(hosted);
  }

  async open(requests: readonly SeatRequest[]): Promise<SeatedModel[]> {
    const found: Found[] = [];
    for (const request of requests) found.push(await this.#find(request));
    const seats = withPrice(
      found.map(({ seat }) => seat),
      this.#options.settings.price,
    );
    return Promise.all(
      seats.map(async (seat, at) => {
        const { target, local } = found[at] as Found;
        const model = local
          ? this.#options.observed(local, seat)
          : await this.#connect(seat, target as Target, requests[at] as SeatRequest);
        return { seat, model };
      }),
    );
  }

  async close(): Promise<void> {
    await Promise.all([this.#http.close(), ...this.#locals.map((local) => local.close())]);
  }

  async #find({ judge, questions }: SeatRequest): Promise<Found> {
    const { settings, halt } = this.#options;
    if (!isLocal(judge.model)) return this.#describer.describe(judge, hostedModel(judge, settings.env));
    const { openLocal } = await import('../local/open.js');
    const local = await openLocal(judge.model.slice('local:'.length) || undefined, {
      questions,
      dispatcher: () => this.#http.dispatcher(),
      onProgress: settings.onDownload,
      signal: halt.signal,
    });
    this.#locals.push(local);
    const ask: Model['ask'] = async (request) => {
      const outcome = await local.ask(request);
      if (outcome.failure?.action === 'stop') halt.stop(outcome.failure);
      return outcome;
    };
    return { seat: localSeat(judge.model, local.identity), local: { ask, capacity: () => local.capacity() } };
  }

  async #connect(seat: Seat, target: Target, { hasStandIn }: SeatRequest): Promise<Model> {
    const { settings, halt, observed, hasAnswers } = this.#options;
    const { concurrency, rate, timeoutMs, attempts, backoffMs, notify } = settings;
    const attempt = observed(await provider(target, { http: this.#http, timeoutMs, price: seat.price }), seat);
    // A cap that the user gave holds for the whole run, however many services it asks.
    const service = (concurrency ?? rate) === undefined ? target.base : '';
    const pacer = this.#pacers.get(service) ?? new Pacer({ concurrency, rate, halt });
    this.#pacers.set(service, pacer);
    const health = this.#health.get(target.base) ?? new Health({ pacer, halt, notify, hasAnswers });
    this.#health.set(target.base, health);
    const probe = hasStandIn ? undefined : probeOf(attempt, seat.route === 'chat');
    return retrying(pacer.paced(attempt), { attempts, backoffMs, halt, health, probe, notify });
  }
}
