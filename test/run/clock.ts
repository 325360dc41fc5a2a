interface Timer {
  readonly at: number;
  run: (() => void) | undefined;
}

/** Stands in for `setTimeout` and `performance.now`. Vitest's fake timers are too slow for a million timers. */
export class SimulatedClock {
  now = 0;
  /** Latest first. */
  readonly #timers: Timer[] = [];
  readonly #real = { setTimeout, clearTimeout, performance };

  readonly #stallMs: number;
  #stalledUntil = 0;

  /** A busy machine stalls for up to `stallMs` at a time. */
  constructor(stallMs = 0) {
    this.#stallMs = stallMs;
    Object.assign(globalThis, {
      setTimeout: (run: () => void, ms: number) => this.#add({ at: this.now + Math.max(1, Math.floor(ms)), run }),
      clearTimeout: (timer?: Timer) => timer && (timer.run = undefined),
      performance: { now: () => this.now },
    });
  }

  async advance(ms: number): Promise<void> {
    const end = this.now + ms;
    for (;;) {
      await new Promise((drained) => process.nextTick(drained));
      if ((this.#timers.at(-1)?.at ?? Number.POSITIVE_INFINITY) > end) break;
      const { at, run } = this.#timers.pop() as Timer;
      if (at > this.#stalledUntil + this.#stallMs) this.#stalledUntil = at + this.#stallMs * Math.random();
      this.now = Math.max(at, this.now, this.#stalledUntil);
      run?.();
    }
    this.now = Math.max(end, this.now);
  }

  restore(): void {
    Object.assign(globalThis, this.#real);
  }

  #add(timer: Timer): Timer {
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
    return timer;
  }
}
