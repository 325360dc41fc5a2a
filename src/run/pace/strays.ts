const STRETCHES_BEFORE_FIRST_TRIAL = 3;
const STRETCHES_BETWEEN_TRIALS = 30;
const BELIEF_MS = 5 * 60_000;
const MOST_STRAY_SHARE = 0.15;
const RECENT_REQUESTS = 60;

/**
 * Recognises 429s that come at any rate, as from a gateway whose upstream is busy. A run that slowed for each would
 * all but stop. So now and then it lets the rate climb through a few of them: a real limit soon refuses many more.
 */
export class Strays {
  #recentShare = 0;
  #stretchesToTrial = STRETCHES_BEFORE_FIRST_TRIAL;
  #believedUntil = 0;

  noteSent(): void {
    this.#recentShare *= 1 - 1 / RECENT_REQUESTS;
  }

  /** Whether to carry on through this 429. */
  excuses(now: number): boolean {
    this.#recentShare += 1 / RECENT_REQUESTS;
    return (this.#stretchesToTrial === 0 || now < this.#believedUntil) && this.#recentShare <= MOST_STRAY_SHARE;
  }

  /** `gain` is how many times faster the stretch ended than it began. */
  noteStretch(gain: number, now: number): void {
    if (now < this.#believedUntil || this.#stretchesToTrial-- > 0) return;
    const wereStrays = gain > 2.5;
    if (wereStrays) this.#believedUntil = now + BELIEF_MS;
    this.#stretchesToTrial = wereStrays ? 1 : STRETCHES_BETWEEN_TRIALS;
  }
}
