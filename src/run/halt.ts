import { setMaxListeners } from 'node:events';
import { type Failure, HALTED } from './model.js';

/** The switch that makes every part of a run stop sending. Requests in flight still land. */
export class Halt {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  /** The first reason given. */
  failure: Failure | undefined;

  constructor() {
    // Every waiting row listens.
    setMaxListeners(0, this.signal);
  }

  stop(failure: Failure = HALTED): void {
    this.failure ??= failure;
    this.#controller.abort();
  }
}

export function stopFailure(message: string): Failure {
  return { kind: 'unknown', action: 'stop', message };
}
