/** Keeps the `limit` items of the lowest rank. Among equals, the first come stay. */
export class Lowest<Item> {
  #kept: { rank: number; item: Item }[] = [];
  #bar = Number.POSITIVE_INFINITY;

  constructor(private readonly limit: number) {}

  /** `make` is called only for an item that may stay. */
  offer(rank: number, make: () => Item): void {
    if (rank >= this.#bar || this.limit === 0) return;
    this.#kept.push({ rank, item: make() });
    if (this.#kept.length < 2 * this.limit) return;
    this.#trim();
    this.#bar = this.#kept.at(-1)?.rank ?? this.#bar;
  }

  items(): Item[] {
    this.#trim();
    return this.#kept.map(({ item }) => item);
  }

  #trim(): void {
    this.#kept = this.#kept.sort((a, b) => a.rank - b.rank).slice(0, this.limit);
  }
}
