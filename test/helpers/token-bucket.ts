/** A limit as services set one: so much a second, of which a burst can be spent at once. */
export class TokenBucket {
  perSecond = Number.POSITIVE_INFINITY;
  burstSeconds = 1;
  #spent = 0;
  #at = 0;

  has(amount: number, nowMs: number): boolean {
    this.#spent = Math.max(0, this.#spent - ((nowMs - this.#at) * this.perSecond) / 1000) || 0;
    this.#at = nowMs;
    return this.#spent + amount <= Math.max(amount, this.perSecond * this.burstSeconds);
  }

  take(amount: number): void {
    this.#spent += amount;
  }
}
