import PQueue from 'p-queue';
import type { Halt } from '../halt.js';
import { failed, HALTED, type Model, type Outcome, type Request } from '../model.js';
import { ConcurrencyLimit } from './concurrency-limit.js';
import { RateLimit } from './rate-limit.js';

export interface PacerOptions {
  readonly concurrency: number | undefined;
  readonly rate: number | undefined;
  readonly halt: Halt;
}

// A request that is throttled this often in a row is refused for its own sake, and says nothing of the limit.
const OWN_FAULT_THROTTLES = 3;

/** Decides when the requests to one service are sent. */
export class Pacer {
  readonly #queue: PQueue;
  readonly #rate: RateLimit;
  readonly #slots: ConcurrencyLimit;
  readonly #halt: Halt;
  readonly #throttles = new WeakMap<Request, number>();
  #holds = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor({ concurrency, rate, halt }: PacerOptions) {
    this.#rate = new RateLimit(rate);
    this.#slots = new ConcurrencyLimit(concurrency);
    this.#queue = new PQueue({ concurrency: this.#slots.limit });
    this.#halt = halt;
    halt.signal.addEventListener('abort', () => this.#adjust());
  }

  /** How long sending is paused for, in milliseconds. */
  get pausedFor(): number {
    return Math.max(0, this.#rate.nextAt - performance.now());
  }

  paced(model: Model): Model {
    return {
      // Rows that have been tried go first, as the output waits for them.
      ask: (request) =>
        this.#queue.add(() => this.#send(model, request), { priority: Number(this.#throttles.has(request)) }),
      capacity: () => 2 * this.#slots.limit + 32,
    };
  }

  /** Sends nothing until `release`. Resolves when what is in flight has landed. */
  hold(): Promise<void> {
    this.#holds++;
    this.#adjust();
    return this.#queue.onPendingZero();
  }

  release(wasOutage: boolean): void {
    this.#holds--;
    if (wasOutage) this.#slots.restart(performance.now());
    this.#adjust();
  }

  /** Resolves when nothing is in flight or waiting for a slot. */
  idle(): Promise<void> {
    return this.#queue.onIdle();
  }

  async #send(model: Model, request: Request): Promise<Outcome> {
    if (this.#halt.failure) return failed(request, HALTED);
    const sentAt = performance.now();
    this.#rate.noteSent(sentAt);
    this.#slots.noteSent(sentAt, this.#queue.pending >= this.#slots.limit);
    if (this.#rate.nextAt > sentAt) this.#adjust();

    const outcome = await model.ask(request);
    const now = performance.now();
    const { failure } = outcome;
    if (failure) {
      const throttles = failure.action === 'throttled' ? (this.#throttles.get(request) ?? 0) + 1 : 0;
      this.#throttles.set(request, throttles);
      if (failure.action === 'stop') this.#halt.stop(failure);
      if (failure.action === 'overloaded') this.#slots.noteOverloaded(sentAt, now);
      if (throttles > 0 && throttles < OWN_FAULT_THROTTLES) this.#rate.noteThrottled(sentAt, now, failure.retryAfterMs);
    } else {
      this.#rate.noteAnswered();
      this.#slots.noteAnswered(sentAt, now);
    }
    if (failure || this.#queue.concurrency !== this.#slots.limit) this.#adjust();
    return outcome;
  }

  #adjust(): void {
    clearTimeout(this.#timer);
    const wait = this.pausedFor;
    if (!this.#halt.failure && (this.#holds > 0 || wait > 0)) {
      this.#queue.pause();
      if (this.#holds === 0) this.#timer = setTimeout(() => this.#adjust(), Math.min(wait, 60_000));
      this.#queue.concurrency = this.#slots.limit;
    } else {
      this.#queue.concurrency = this.#halt.failure ? Number.POSITIVE_INFINITY : this.#slots.limit;
      this.#queue.start();
    }
  }
}
