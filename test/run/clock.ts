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

  constructor() {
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
      this.now = at;
      run?.();
    }
    this.now = end;
  }

  restore(): void {
    Object.assign(globalThis, this.#real);
  }

  #add(timer: Timer): Timer {
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
    return timer;
  }
}
