import { duration } from '../../text.js';
import { type Halt, stopFailure } from '../halt.js';
import type { Failure, Model, Outcome, Request } from '../model.js';
import type { Notify } from '../options.js';
import { atMost, sleep, Trigger } from '../sleep.js';
import type { Pacer } from './pacer.js';

export interface HealthOptions {
  readonly pacer: Pacer;
  readonly halt: Halt;
  readonly notify: Notify;
  /** Whether the run has answers from elsewhere, such as the cache. */
  readonly hasAnswers: () => boolean;
}

/** Asks the service outside the queue. */
export type Probe = () => Promise<Outcome>;

export const LONGEST_OUTAGE_MS = 15 * 60_000;
const LONGEST_FIRST_WAIT_MS = 20_000;
const SUSPECT_REQUESTS = 8;
const SUSPECT_AFTER_MS = 10_000;

export function isTransient({ action }: Failure): boolean {
  return action === 'retry' || action === 'overloaded' || action === 'throttled' || action === 'unreachable';
}

/**
 * Tells an outage from a cluster of bad rows, which look the same. When nothing but failures come back, it holds the
 * rows and asks a tiny question of its own: if that is answered, the rows are at fault.
 */
export class Health {
  /** Counts replies that show the service working. */
  successes = 0;
  /** Counts outages that have ended. Attempts made before the latest do not count. */
  outages = 0;
  readonly #options: HealthOptions;
  readonly #success = new Trigger();
  #failing = new Set<Request>();
  #failingSince = 0;
  #suspectAt = SUSPECT_REQUESTS;
  /** How many probes have been answered since a row was. */
  #loneProbes = 0;
  #workingProbe: Probe | undefined;
  #check: Promise<void> | undefined;
  #idle: Promise<void> | undefined;

  constructor(options: HealthOptions) {
    this.#options = options;
  }

  noteSuccess(probe: Probe | undefined): void {
    this.#suspectAt = SUSPECT_REQUESTS;
    this.#loneProbes = 0;
    this.#noteWorking(probe);
  }

  noteFault(request: Request, failure: Failure, probe: Probe): void {
    const now = performance.now();
    if (this.#failing.size === 0) this.#failingSince = now + (failure.retryAfterMs ?? 0);
    this.#failing.add(request);
    const isWidespread = failure.action !== 'throttled' && this.#failing.size >= this.#suspectAt;
    // Probes that pass while rows get 429s are taking the rows' allowance, or the rows are too large for it.
    const patience = SUSPECT_AFTER_MS * (failure.action === 'throttled' ? 2 ** this.#loneProbes : 1);
    if (failure.action === 'unreachable' || isWidespread || now - this.#failingSince > patience) {
      void this.#examine(failure, probe);
    }
  }

  /** Resolves once it is known whether a row's last failure was its own. */
  async settle(failure: Failure, probe: Probe): Promise<void> {
    const { pacer, hasAnswers } = this.#options;
    if (this.#failing.size > 0 && !this.#check) {
      this.#idle ??= pacer.idle().finally(() => (this.#idle = undefined));
      await Promise.race([this.#success.next(), this.#idle]);
    }
    await (this.successes === 0 && !hasAnswers() ? this.#examine(failure, probe) : this.#check);
  }

  #noteWorking(probe: Probe | undefined): void {
    this.successes++;
    this.#workingProbe = probe ?? this.#workingProbe;
    if (this.#failing.size > 0) this.#failing = new Set();
    this.#success.fire();
  }

  #examine(failure: Failure, probe: Probe): Promise<void> {
    this.#check ??= this.#waitForService(failure, this.#workingProbe ?? probe).finally(() => (this.#check = undefined));
    return this.#check;
  }

  async #waitForService(first: Failure, probe: Probe): Promise<void> {
    const { pacer, halt, notify } = this.#options;
    const successes = this.successes;
    const patience = successes > 0 ? LONGEST_OUTAGE_MS : LONGEST_FIRST_WAIT_MS;
    const deadline = this.#failingSince + patience;
    const isOver = (): boolean => this.successes > successes || halt.failure !== undefined;
    let last = first;
    let probes = 0;
    await atMost(3000, Promise.race([pacer.hold(), this.#success.next()]));
    while (!isOver()) {
      const backoff = probes === 0 ? 0 : Math.min(15_000, 250 * 2 ** probes, deadline - performance.now());
      await sleep(Math.max(backoff, pacer.pausedFor, probes === 0 ? 0 : (last.retryAfterMs ?? 0)), halt.signal);
      if (isOver()) break;
      const { failure } = await probe();
      if (failure?.action === 'stop') halt.stop(failure);
      if (!failure || !isTransient(failure)) {
        // The longer a cluster of bad rows is, the less often it is checked.
        if (probes === 0) this.#suspectAt *= 2;
        this.#loneProbes++;
        this.#noteWorking(probe);
        break;
      }
      last = failure;
      if (probes++ === 0)
        notify(
          `The service is not answering. ${last.message} Waiting up to ${duration(patience / 1000)} for it.`,
          'warning',
        );
      if (!isOver() && performance.now() + (last.retryAfterMs ?? 0) >= deadline) {
        halt.stop(stopFailure(`The service is down. ${last.message}`));
      }
    }
    if (probes > 0 && !halt.failure) {
      this.outages++;
      notify('The service is answering again.', 'warning');
    }
    pacer.release(probes > 0);
  }
}

/** It sends no row's text, and a new state each time, so that no cache on the way can answer for the service. */
export function probeOf(model: Model, isPrompted: boolean): Probe {
  const question = { key: 'probe', type: 'noul', instructions: 'The text is a connection test.', options: [] } as const;
  const questions = [isPrompted ? { ...question, chat: { max_tokens: 64 } } : question];
  return () => model.ask({ state: `"Connection test ${Math.random().toString(36).slice(2)}"`, questions });
}
