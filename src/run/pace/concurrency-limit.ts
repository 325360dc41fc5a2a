const FIRST = 10;
const MOST = 2048;
const FEWEST_SAMPLES = 10;
const LONGEST_REST = 32;
const SLOW_ROUND_MS = 700;
// By how many a round's overloads may pass a fifth of its requests through bad luck.
const CHANCE_OVERLOADS = 3;

/**
 * Finds how many requests a service can take at once. It works in rounds of about one request for each slot. After a
 * round in which requests had to wait, it tries more slots, and keeps them only if they brought more answers a second.
 * So a server that merely queues, or answers 503, gets no more than it can use. Times are in milliseconds.
 */
export class ConcurrencyLimit {
  limit: number;
  readonly #cap: number | undefined;
  #round = { startsAt: 0, sent: 0, samples: 0, logLatency: 0, overloads: 0, wasFull: false };
  /** What held before the step that is being tried. */
  #before: { limit: number; latency: number } | undefined;
  #step = 2;
  #rest = 0;
  #nextRest = 1;
  #bestLatency = Number.POSITIVE_INFINITY;

  /** With a cap it starts there, and only overload takes it lower. */
  constructor(cap?: number) {
    this.#cap = cap;
    this.limit = cap ?? FIRST;
  }

  noteSent(now: number, isFull: boolean): void {
    if (now >= this.#round.startsAt) this.#round.sent++;
    this.#round.wasFull ||= isFull;
  }

  noteAnswered(sentAt: number, now: number): void {
    const round = this.#round;
    if (sentAt < round.startsAt) return;
    // A geometric mean, so that one slow row does not speak for the round.
    round.logLatency += Math.log(now - sentAt + 1);
    if (++round.samples < Math.max(FEWEST_SAMPLES, this.limit)) return;
    const latency = Math.exp(round.logLatency / round.samples);
    this.#judge(this.#cap === undefined ? latency : 1, round.wasFull);
    // Once the server's size is roughly known, its queue gets time to settle before it is measured.
    this.#startRound(this.#step < 2 ? now + latency : now);
  }

  noteOverloaded(sentAt: number, now: number): void {
    const round = this.#round;
    if (sentAt < round.startsAt && !this.#before) return;
    // A few overloads among many requests are faults that fewer slots would not cure.
    if (++round.overloads < CHANCE_OVERLOADS + 0.2 * round.sent) return;
    // Only steps up that fail should make the next one rarer.
    if (!this.#before) this.#nextRest = 1;
    this.#retreat(this.#before?.limit ?? Math.floor(this.limit * 0.75), Math.max(1.1, Math.sqrt(this.#step)));
    this.#startRound(now + 0.001);
  }

  /** After an outage, what was learnt during it no longer holds. */
  restart(now: number): void {
    this.limit = this.#cap ?? Math.max(this.limit, FIRST);
    this.#before = undefined;
    this.#step = 2;
    this.#rest = 0;
    this.#nextRest = 1;
    this.#startRound(now);
  }

  #judge(latency: number, wasFull: boolean): void {
    const before = this.#before;
    this.#before = undefined;
    this.#bestLatency = Math.min(this.#bestLatency, latency);
    if (before) {
      const added = this.limit / before.limit - 1;
      const gained = ((1 + added) * before.latency) / latency - 1;
      if (gained < added / 4) return this.#retreat(before.limit, 1.5);
      this.#nextRest = 1;
      // With slow rounds, doubling alone would take half a minute to reach a high limit.
      const isHurried = latency > SLOW_ROUND_MS && gained > added * 0.7 && this.#step >= 2;
      this.#step = isHurried ? Math.min(4, this.#step ** 1.5) : Math.min(2, this.#step ** 1.3);
    }
    if (latency > 3 * this.#bestLatency && this.limit > FIRST) {
      // If the service is merely slower than it was, the next steps up will show it.
      this.#bestLatency = latency / 2;
      return this.#retreat(Math.max(FIRST, Math.floor(this.limit / 2)), 1.5);
    }
    const most = this.#cap ?? MOST;
    if (this.#rest-- > 0 || !wasFull || this.limit >= most) return;
    this.#before = { limit: this.limit, latency };
    this.limit = Math.min(most, Math.ceil(this.limit * this.#step));
  }

  #retreat(limit: number, step: number): void {
    this.limit = Math.max(1, limit);
    this.#before = undefined;
    this.#step = step;
    this.#rest = this.#nextRest - 1;
    this.#nextRest = Math.min(LONGEST_REST, this.#nextRest * 2);
  }

  #startRound(startsAt: number): void {
    this.#round = { startsAt, sent: 0, samples: 0, logLatency: 0, overloads: 0, wasFull: false };
  }
}
