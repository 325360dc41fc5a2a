export function sum<Item>(items: readonly Item[], amountOf: (item: Item, at: number) => number): number {
  return items.reduce((total, item, at) => total + amountOf(item, at), 0);
}

export function total(amounts: readonly number[]): number {
  return sum(amounts, (amount) => amount);
}

/** Null over nothing, so that a figure without rows is never mistaken for 0. */
export function ratio(part: number, whole: number): number | null {
  return whole === 0 ? null : denoise(part / whole);
}

/** Drops the noise of binary fractions, which would put 1 - 0.07 under a cut-off of 0.93. */
export function denoise(number: number): number {
  return Math.round(number * 1e12) / 1e12 + 0;
}

export function zeros(length: number): number[] {
  return Array.from({ length }, () => 0);
}

export function increment(counts: number[], at: number): void {
  counts[at] = (counts[at] ?? 0) + 1;
}

export function count<Key>(counts: Map<Key, number>, key: Key): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

/** A running mean. Null adds nothing. */
export class Mean {
  n = 0;
  #sum = 0;

  add(amount: number | boolean | null | undefined): void {
    if (amount === null || amount === undefined) return;
    this.n += 1;
    this.#sum += Number(amount);
  }

  get value(): number | null {
    return ratio(this.#sum, this.n);
  }
}
