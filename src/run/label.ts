import { hash } from 'node:crypto';
import { UsageError } from '../errors.js';
import type { QuestionSet } from '../questions/question.js';
import type { LabelRecord } from '../rows/record.js';
import type { Row, RowSource } from '../rows/row.js';
import { openingLine, settingWarnings, stateWarnings } from './advice.js';
import { cached } from './cache/cached.js';
import { Journal } from './cache/journal.js';
import { Store, storePath } from './cache/store.js';
import { Direct } from './direct.js';
import { Halt } from './halt.js';
import { type Rows, takeIn, toSource } from './intake.js';
import { Ledger } from './ledger.js';
import { type Model, tidyCost } from './model.js';
import { openTracing } from './open-tracing.js';
import { type LabelOptions, type Settings, settle } from './options.js';
import { canPack, requirePackable } from './pack/layout.js';
import { packed } from './pack/packed.js';
import { needsDefaultModel, planOf, rosterOf } from './plan.js';
import { watchingRejections } from './rejections.js';
import { Remarks } from './remarks.js';
import { RowWork } from './row-work.js';
import type { Backend, Seat, SeatedModel } from './seat.js';
import { unlessAborted } from './sleep.js';
import type { Tracing } from './tracing.js';
import { Window } from './window.js';

export interface Summary {
  /** `answered`, `failed` and `skipped` add up to it. A row is skipped when all its questions are. */
  rows: number;
  answered: number;
  failed: number;
  skipped: number;
  /** Rows whose answers had all been bought before, in an earlier run or for an identical row. */
  cached: number;
  /** Attempts sent to a service. */
  requests: number;
  input_tokens: number;
  /** USD, without the unpriced requests. Null when no request's cost is known. */
  cost: number | null;
  unpriced_requests: number;
  seconds: number;
}

/** Labels each row. Nothing is read or sent until the result is iterated, and breaking out of the loop stops the spending. */
export function label(rows: Rows, questions: QuestionSet, options: LabelOptions = {}): Run {
  return new Run(toSource(rows), questions, settle(options));
}

/** The records of one run. A row's failure is in its record; a fault of the run is a UsageError or a StoppedError. */
export class Run implements AsyncIterable<LabelRecord> {
  readonly #source: RowSource;
  readonly #set: QuestionSet;
  readonly #settings: Settings;
  readonly #halt = new Halt();
  readonly #ledger: Ledger;
  readonly #remarks: Remarks;
  readonly #counts = { rows: 0, answered: 0, failed: 0, skipped: 0, cached: 0 };
  #startedAt: number | undefined;
  #endedAt: number | undefined;
  #opening: Promise<Store> | undefined;
  #tracing: Tracing | undefined;

  /** @internal */
  constructor(source: RowSource, set: QuestionSet, settings: Settings) {
    this.#source = source;
    this.#set = set;
    this.#settings = settings;
    this.#ledger = new Ledger(settings.maxCost, this.#halt);
    this.#remarks = new Remarks(settings.escalate !== undefined);
  }

  /** The counts so far. */
  get summary(): Summary {
    const { requests, inputTokens, cost, unpricedRequests } = this.#ledger;
    const now = this.#endedAt ?? performance.now();
    return {
      ...this.#counts,
      requests,
      input_tokens: inputTokens,
      cost: unpricedRequests > 0 && cost === 0 ? null : tidyCost(cost),
      unpriced_requests: unpricedRequests,
      seconds: Math.round(now - (this.#startedAt ?? now)) / 1000,
    };
  }

  /** What else the user should know at the end: rows too long or escalated, media left out, mixed versions. */
  get remarks(): string[] {
    return this.#remarks.sentences();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<LabelRecord> {
    for await (const records of this.batches()) yield* records;
  }

  /** The same records, in the groups in which they become ready. */
  async *batches(): AsyncGenerator<LabelRecord[]> {
    if (this.#startedAt !== undefined) throw new UsageError('A run can be iterated once. Call label again.');
    this.#startedAt = performance.now();
    const { signal } = this.#settings;
    const interrupt = (): void => this.#halt.stop();
    signal?.throwIfAborted();
    signal?.addEventListener('abort', interrupt);
    const input = this.#source.batches()[Symbol.asyncIterator]();
    let backend: Backend | undefined;
    let errorType: string | undefined;
    try {
      this.#tracing = await openTracing('label', this.#settings);
      backend = await this.#openBackend();
      for await (const records of await this.#start(backend, input)) {
        for (const record of records) this.#count(record);
        yield records;
      }
    } catch (error) {
      errorType = (error as Error).name;
      throw signal?.aborted ? signal.reason : error;
    } finally {
      signal?.removeEventListener('abort', interrupt);
      this.#halt.stop();
      // Not awaited: an open pipe may never answer.
      input.return?.().catch(() => {});
      await backend?.close();
      // What landed last is committed on this turn of the event loop.
      await new Promise(setImmediate);
      await this.#opening?.then((store) => store.close()).catch(() => {});
      this.#endedAt = performance.now();
      await this.#tracing?.close(this.summary, errorType);
    }
  }

  async #openBackend(): Promise<Backend> {
    const [settings, halt] = [this.#settings, this.#halt];
    const [store, hasAnswers] = [() => this.#store(), () => this.#remarks.hasAnswers];
    if (settings.queue !== undefined) {
      const { Queued } = await import('./queue/backend.js');
      return new Queued({ settings, halt, ledger: this.#ledger, store, hasAnswers });
    }
    const observed = (model: Model, seat: Seat): Model => {
      const traced = this.#tracing?.traced(model, seat) ?? model;
      return seat.route === 'local' ? traced : this.#ledger.metered(traced, seat.price);
    };
    return new Direct({ settings, halt, observed, notes: store, hasAnswers });
  }

  async #start(backend: Backend, input: AsyncIterator<Row[]>): Promise<AsyncIterable<LabelRecord[]> | never[]> {
    const [set, settings, halt] = [this.#set, this.#settings, this.#halt];
    const roster = rosterOf(set, settings, needsDefaultModel(set, settings) ? await backend.defaultModel() : '');
    for (const { judge } of roster.seats) backend.check(judge);
    const selections = roster.entries.map(({ selection }) => selection);
    const { firstRows, batches } = await unlessAborted(
      halt.signal,
      takeIn(input, selections, this.#source.columns !== undefined, settings.requiredFields),
    );
    if (!firstRows[0]) return [];

    const store = await this.#store();
    const seated = await unlessAborted(halt.signal, backend.open(roster.seats));
    const seats = seated.map(({ seat }) => seat);
    if (settings.packSize) requirePackable(seats);
    if (settings.maxCost) seats.forEach(requirePrice);
    const plan = planOf(roster, seats);
    settings.notify(openingLine(plan, firstRows), 'info');
    for (const warning of [...settingWarnings(set, plan, settings), ...stateWarnings(plan, firstRows)])
      settings.notify(warning, 'warning');

    const journal = new Journal(store, halt);
    const inputKey = hash('sha256', firstRows[0].json);
    const models = new Map(seated.map((each) => [each.seat, this.#wrap(each, store, journal, inputKey)]));
    const shop = { plan, models, remarks: this.#remarks, truncate: settings.truncate ?? false, below: settings.below };
    const window = new Window({
      work: (row, index) => new RowWork(row, shop).record(index),
      capacity: () => [...models.values()].reduce((sum, model) => sum + model.capacity(), 0),
      recordBytes: plan.first
        .flatMap(({ questions }) => questions)
        .reduce((sum, { options }) => sum + 400 + 40 * options.length, 600),
      isOrdered: !settings.unordered,
      halt,
    });
    return window.records(batches[Symbol.asyncIterator]());
  }

  #wrap({ seat, model }: SeatedModel, store: Store, journal: Journal, inputKey: string): Model {
    const { packSize: size, freshAfter, notify } = this.#settings;
    const halt = this.#halt;
    const acceptsPacked = size !== undefined && canPack(seat);
    const expectedRows = (): number | undefined => this.#source.expectedRows;
    const inner = acceptsPacked
      ? packed(model, { seat, size, expectedRows, inputKey, notes: store, halt, notify })
      : model;
    return cached(
      watchingRejections(inner, halt, () => this.#counts.answered > 0),
      journal,
      { seat, freshAfter, acceptsPacked },
    );
  }

  #store(): Promise<Store> {
    this.#opening ??= Store.open(this.#settings.cache === false ? undefined : storePath(this.#settings));
    return this.#opening;
  }

  #count(record: LabelRecord): void {
    const isSkipped = Object.values(record.answers).every(({ skipped }) => skipped);
    this.#counts.rows++;
    this.#counts[record.error_kind ? 'failed' : isSkipped ? 'skipped' : 'answered']++;
    if (record.cached) this.#counts.cached++;
    this.#remarks.noteRecord(record);
  }
}

function requirePrice({ name, price }: Seat): void {
  if (!price)
    throw new UsageError(
      `--max-cost needs the price of ${name}, which is not known. Add --price, in USD per million input tokens.`,
    );
}
