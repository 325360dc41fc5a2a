import type { Entry, Snapshot } from './snapshot.js';

type Key = 'index' | 'fingerprint';

/** A hash table of slots in typed arrays. A Map of a million numbers would take five times the memory. */
interface Chains {
  readonly first: Int32Array;
  readonly next: Int32Array;
}

/** Hands out the entries of the old run, each once. */
export class Partners {
  readonly #taken: Uint8Array;
  readonly #chains: Partial<Record<Key, Chains>> = {};

  constructor(private readonly old: Snapshot) {
    this.#taken = new Uint8Array(old.length);
  }

  /** A free entry that has the same `key` as `entry`: the one in the same place if it fits, else the first. */
  peek(entry: Entry, key: Key): Entry | undefined {
    const slot = this.#find(entry, key);
    return slot < 0 ? undefined : this.old.at(slot);
  }

  take(entry: Entry, key: Key): Entry | undefined {
    const slot = this.#find(entry, key);
    if (slot < 0) return undefined;
    this.#taken[slot] = 1;
    return this.old.at(slot);
  }

  #find(entry: Entry, key: Key): number {
    const fits = (slot: number): boolean => this.#taken[slot] === 0 && this.old.keyAt(slot, key) === entry[key];
    if (fits(entry.index)) return entry.index;
    const { first, next } = (this.#chains[key] ??= this.#chain(key));
    const bucket = entry[key] % first.length;
    let slot = first[bucket] ?? -1;
    for (let previous = -1; slot >= 0 && !fits(slot); slot = next[slot] ?? -1) {
      // Taken slots leave the chain, or many equal rows would take quadratic time.
      if (this.#taken[slot] === 0) previous = slot;
      else if (previous < 0) first[bucket] = next[slot] ?? -1;
      else next[previous] = next[slot] ?? -1;
    }
    return slot;
  }

  #chain(key: Key): Chains {
    const { length } = this.old;
    const [first, next] = [new Int32Array(length + 1).fill(-1), new Int32Array(length)];
    for (let slot = length - 1; slot >= 0; slot--) {
      const bucket = this.old.keyAt(slot, key) % first.length;
      next[slot] = first[bucket] ?? -1;
      first[bucket] = slot;
    }
    return { first, next };
  }
}
