import { Strays } from './strays.js';

/** How many requests had been sent, and not refused, at a moment. */
interface Mark {
  readonly at: number;
  readonly accepted: number;
}

/** How the rate goes between two 429s: flat at first, then ever steeper, which finds a limit that was raised. */
interface Course {
  readonly rate: number;
  /** The time in which it doubles. */
  readonly patience: number;
  /** A plateau starts just under the rate that was last refused, and stays there for long. */
  readonly isPlateau: boolean;
}

/** The sending that a 429 ended. */
interface Stretch {
  readonly course: Course;
  readonly startedAt: number;
  readonly endedAt: number;
  readonly marks: readonly Mark[];
  accepted: number;
}

const SLOWEST = 2;
/** After a 429 that names no wait. */
export const DEFAULT_PAUSE_MS = 500;
const MARK_EVERY_MS = 250;
const MARKS_KEPT = 40;
const FIRST_PATIENCE_MS = 4000;
const PLATEAU_PATIENCE_MS = 40_000;
const SHORTEST_PLATEAU_MS = 4500;
const STRETCHES_BETWEEN_PLATEAUS = 6;
// Most services let about a second's allowance be spent at once.
const BURST_MS = 1000;
// Lets a timer that fires late be made up for.
const SLACK_MS = 100;
const UNLIMITED: Course = { rate: Number.POSITIVE_INFINITY, patience: FIRST_PATIENCE_MS, isPlateau: false };

/**
 * Finds the rate that a service allows. There is no limit until the first 429. Each 429 pauses everyone, and sets the
 * rate to what the service had been accepting. A service that saves up allowance makes up for that pause, so it is
 * probed often. One that does not is told apart by a plateau that holds. Times are in milliseconds, from any clock.
 */
export class RateLimit {
  readonly #ceiling: number;
  readonly #strays = new Strays();
  #course = UNLIMITED;
  #resumeAt = 0;
  #nextAt = 0;
  #accepted = 0;
  #lastSentAt = 0;
  #marks: Mark[] = [];
  #last: Stretch | undefined;
  #fruitless = 0;
  #stretchesToPlateau = 0;

  constructor(ceiling = Number.POSITIVE_INFINITY) {
    this.#ceiling = ceiling;
  }

  /** When the next request may be sent. */
  get nextAt(): number {
    return Math.max(this.#nextAt, this.#resumeAt);
  }

  noteSent(now: number): void {
    if (now - (this.#marks.at(-1)?.at ?? Number.NEGATIVE_INFINITY) >= MARK_EVERY_MS) {
      if (this.#marks.push({ at: now, accepted: this.#accepted }) > MARKS_KEPT) this.#marks.shift();
    }
    this.#accepted++;
    this.#strays.noteSent();
    this.#lastSentAt = now;
    const perSecond = Math.min(this.#ceiling, rateOn(this.#course, now - this.#resumeAt));
    this.#nextAt = (this.#nextAt < Math.max(now - SLACK_MS, this.#resumeAt) ? now : this.#nextAt) + 1000 / perSecond;
  }

  noteAnswered(): void {
    this.#fruitless = 0;
  }

  noteThrottled(sentAt: number, now: number, retryAfterMs: number | undefined): void {
    this.#accepted--;
    // A service that names a wait is always obeyed.
    if (this.#strays.excuses(now) && retryAfterMs === undefined) return;
    // Requests that were already on their way tell of the same event.
    if (this.#last && sentAt <= this.#last.endedAt) this.#last.accepted--;
    else this.#last = this.#endStretch(now);
    const pause = retryAfterMs ?? Math.min(8000, DEFAULT_PAUSE_MS * 2 ** Math.max(0, this.#fruitless - 2));
    this.#resumeAt = Math.max(this.#resumeAt, now + pause);
    this.#course = this.#courseAfter(this.#last, pause);
  }

  #endStretch(now: number): Stretch {
    const [course, marks, accepted] = [this.#course, this.#marks, this.#accepted];
    const lasted = this.#lastSentAt - this.#resumeAt;
    this.#marks = [];
    this.#fruitless++;
    this.#stretchesToPlateau--;
    if (course.isPlateau && lasted < SHORTEST_PLATEAU_MS) this.#stretchesToPlateau = STRETCHES_BETWEEN_PLATEAUS;
    this.#strays.noteStretch(rateOn(course, lasted) / course.rate, now);
    return { course, startedAt: this.#resumeAt, endedAt: this.#lastSentAt, marks, accepted };
  }

  #courseAfter({ course, startedAt, endedAt, marks, accepted }: Stretch, pause: number): Course {
    const wasLimited = course !== UNLIMITED;
    // Each span's accepted requests, less a burst, cannot be more than the limit: the best span is nearest to it.
    const proven = marks.map((mark) => {
      const burst =
        wasLimited && mark.at < startedAt + MARK_EVERY_MS ? Math.min(BURST_MS, Math.max(pause, 100)) : BURST_MS;
      return ((accepted - mark.accepted) * 1000) / (endedAt - mark.at + burst);
    });
    const rate = Math.max(SLOWEST, ...proven, wasLimited ? course.rate / 2 : 0);
    const peak = 0.97 * rateOn(course, endedAt - startedAt - BURST_MS);
    // A pause longer than the burst is lost time, so such a service is probed less often.
    const reluctance = 30 * Math.max(0, pause - BURST_MS);
    const hasFoundPeak = wasLimited && endedAt - startedAt > 2 * BURST_MS && peak < 1.5 * rate;
    if (hasFoundPeak && this.#stretchesToPlateau <= 0) {
      return { rate: peak, patience: PLATEAU_PATIENCE_MS + reluctance, isPlateau: true };
    }
    const longest = 12_000 + reluctance;
    const isSameLimit = Math.abs(rate / course.rate - 1) < 0.2 && !course.isPlateau;
    const patience = isSameLimit ? Math.min(longest, Math.max(course.patience * 2, longest / 3)) : FIRST_PATIENCE_MS;
    return { rate, patience, isPlateau: false };
  }
}

function rateOn({ rate, patience, isPlateau }: Course, elapsed: number): number {
  return rate * (1 + (Math.max(0, elapsed) / patience) ** (isPlateau ? 8 : 3));
}
