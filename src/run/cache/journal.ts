import { messageOf } from '../../errors.js';
import { type Halt, stopFailure } from '../halt.js';
import type { Entry, Store } from './store.js';

const NONE: readonly Entry[] = [];

/** Gathers the reads and writes of one turn of the event loop into one query each. */
export class Journal {
  readonly #store: Store;
  readonly #halt: Halt;
  #reads: { state: string; resolve: (entries: readonly Entry[]) => void }[] = [];
  #writes: Entry[] = [];
  #committed: Promise<void> | undefined;

  constructor(store: Store, halt: Halt) {
    this.#store = store;
    this.#halt = halt;
  }

  read(state: string): Promise<readonly Entry[]> {
    return new Promise((resolve) => {
      if (this.#reads.push({ state, resolve }) === 1) queueMicrotask(() => this.#readAll());
    });
  }

  /** Resolves once the entry is committed. If it cannot be, the run stops buying. */
  write(entry: Entry): Promise<void> {
    this.#writes.push(entry);
    this.#committed ??= new Promise((resolve) => {
      setImmediate(() => {
        const entries = this.#writes;
        this.#writes = [];
        this.#committed = undefined;
        this.#guarded('write to', () => this.#store.add(entries));
        resolve();
      });
    });
    return this.#committed;
  }

  #readAll(): void {
    const reads = this.#reads;
    this.#reads = [];
    const found = this.#guarded('read', () => this.#store.find(reads.map(({ state }) => state)));
    for (const { state, resolve } of reads) resolve(found?.get(state) ?? NONE);
  }

  #guarded<T>(verb: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.#halt.stop(stopFailure(`Cannot ${verb} the cache: ${messageOf(error)}. Check that its disk has room.`));
      return undefined;
    }
  }
}
