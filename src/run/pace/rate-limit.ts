/** How many requests had been sent at a moment. */
interface Mark {
  readonly at: number;
  readonly sent: number;
}

/** The stretch of sending that a 429 ended. */
interface Stretch {
  readonly marks: readonly Mark[];
  readonly end: Mark;
  readonly rateBefore: number;
  readonly patienceBefore: number;
  refused: number;
}

const SLOWEST = 2;
const DEFAULT_PAUSE_MS = 500;
const MARK_EVERY_MS = 250;
const MARKS_KEPT = 40;
const FIRST_PATIENCE_MS = 4000;
// Services let about a second's allowance be spent at once.
const BURST_MS = 1000;
// Lets a timer that fires late be made up for.
const SLACK_MS = 10;

/**
 * Finds the rate that a service allows. There is no limit until the first 429. Each 429 pauses everyone, and sets the
 * rate to what the service had been accepting. The rate then stays nearly flat for a while and climbs ever faster,
 * which finds a raised limit. Times are in milliseconds, from any clock.
 */
export class RateLimit {
  readonly #ceiling: number;
  #rate = Number.POSITIVE_INFINITY;
  /** The time in which the climb doubles the rate. It grows while the same limit is found again and again. */
  #patience = FIRST_PATIENCE_MS;
  #resumeAt = 0;
  #nextAt = 0;
  #sent = 0;
  #lastSentAt = 0;
  #marks: Mark[] = [];
  #last: Stretch | undefined;
  #fruitless = 0;

  constructor(ceiling = Number.POSITIVE_INFINITY) {
    this.#ceiling = ceiling;
  }

  /** When the next request may be sent. */
  get nextAt(): number {
    return Math.max(this.#nextAt, this.#resumeAt);
  }

  perSecond(now: number): number {
    return Math.min(this.#ceiling, this.#rate * (1 + (Math.max(0, now - this.#resumeAt) / this.#patience) ** 3));
  }

  noteSent(now: number): void {
    if (now - (this.#marks.at(-1)?.at ?? Number.NEGATIVE_INFINITY) >= MARK_EVERY_MS) {
      if (this.#marks.push({ at: now, sent: this.#sent }) > MARKS_KEPT) this.#marks.shift();
    }
    this.#sent++;
    this.#lastSentAt = now;
    this.#nextAt = (this.#nextAt < now - SLACK_MS ? now : this.#nextAt) + 1000 / this.perSecond(now);
  }

  noteAnswered(): void {
    this.#fruitless = 0;
  }

  noteThrottled(sentAt: number, now: number, retryAfterMs: number | undefined): void {
    // Requests that were already on their way tell of the same event.
    if (!this.#last || sentAt > this.#last.end.at) {
      const end = { at: this.#lastSentAt, sent: this.#sent };
      this.#last = { marks: this.#marks, end, refused: 0, rateBefore: this.#rate, patienceBefore: this.#patience };
      this.#marks = [];
      this.#fruitless++;
    }
    const stretch = this.#last;
    stretch.refused++;
    const pause = retryAfterMs ?? Math.min(8000, DEFAULT_PAUSE_MS * 2 ** Math.max(0, this.#fruitless - 2));
    this.#resumeAt = Math.max(this.#resumeAt, now + pause);

    const { marks, end, refused, rateBefore, patienceBefore } = stretch;
    // Each span's accepted requests, less a burst, cannot be more than the limit: the best span is nearest to it.
    const accepted = marks.map(({ at, sent }, position) => {
      const burst = position === 0 && Number.isFinite(rateBefore) ? Math.min(BURST_MS, Math.max(pause, 100)) : BURST_MS;
      return ((end.sent - refused - sent) * 1000) / (end.at - at + burst);
    });
    this.#rate = Math.max(SLOWEST, ...accepted, Number.isFinite(rateBefore) ? rateBefore / 2 : 0);
    const isSameLimit = Math.abs(this.#rate / rateBefore - 1) < 0.2;
    // A pause longer than the burst is lost time, so such a service is probed less often.
    const longest = 12_000 + 30 * Math.max(0, pause - BURST_MS);
    this.#patience = isSameLimit ? Math.min(longest, Math.max(patienceBefore * 2, longest / 3)) : FIRST_PATIENCE_MS;
  }
}
