import { StoppedError } from '../errors.js';
import type { LabelRecord } from '../rows/record.js';
import type { Row } from '../rows/row.js';
import type { Halt } from './halt.js';
import { Trigger } from './sleep.js';

export interface WindowOptions {
  /** Resolves to nothing for a row that the run stopped before. */
  readonly work: (row: Row, index: number) => Promise<LabelRecord | undefined>;
  /** How many open rows keep the models busy. */
  readonly capacity: () => number;
  /** About how much memory a record takes besides its row. */
  readonly recordBytes: number;
  readonly isOrdered: boolean;
  readonly halt: Halt;
}

interface Place {
  readonly bytes: number;
  record?: LabelRecord | undefined;
}

const WINDOW_BYTES = 48 * 2 ** 20;
const LANDING_MS = 10_000;
// Capacity grows when rows start to wait for a retry, which ends no row and so wakes nothing.
const RECHECK_MS = 50;

/** The rows between input and output. It takes in more only while its reader asks, so a slow reader slows the run. */
export class Window {
  readonly #options: WindowOptions;
  readonly #changed = new Trigger();
  /** In the order in which they go out. */
  #places: Place[] = [];
  #waiting: Row[] = [];
  #nextWaiting = 0;
  #input: 'idle' | 'reading' | 'ended' = 'idle';
  #fault: { error: unknown } | undefined;
  #admitted = 0;
  #open = 0;
  #bytes = 0;
  #isWaking = false;
  #landBy: number | undefined;

  constructor(options: WindowOptions) {
    this.#options = options;
  }

  /** Whether every row of the input has come out. */
  get #isComplete(): boolean {
    return this.#input === 'ended' && this.#nextWaiting === this.#waiting.length && this.#bytes === 0;
  }

  /** After a halt it gives what lands in time, and throws. However it ends, it first waits for the requests in flight. */
  async *records(input: AsyncIterator<Row[]>): AsyncGenerator<LabelRecord[]> {
    const timer = setInterval(() => this.#changed.fire(), RECHECK_MS);
    try {
      for (;;) {
        const ready = this.#takeReady();
        if (!this.#options.halt.failure) this.#admit(input);
        if (ready.length > 0) yield ready;
        else if (this.#isComplete || this.#hasLanded()) break;
        else await this.#changed.next();
      }
      if (this.#fault) throw this.#fault.error;
      const { failure } = this.#options.halt;
      if (failure) throw new StoppedError(failure.message);
    } finally {
      this.#options.halt.stop();
      while (!this.#hasLanded()) await this.#changed.next();
      clearInterval(timer);
    }
  }

  #hasLanded(): boolean {
    if (!this.#options.halt.failure) return false;
    this.#landBy ??= performance.now() + LANDING_MS;
    return this.#open === 0 || performance.now() >= this.#landBy;
  }

  #takeReady(): LabelRecord[] {
    const firstOpen = this.#places.findIndex(({ record }) => !record);
    const places = this.#places.splice(0, firstOpen < 0 ? this.#places.length : firstOpen);
    for (const { bytes } of places) this.#bytes -= bytes;
    return places.map(({ record }) => record as LabelRecord);
  }

  #admit(input: AsyncIterator<Row[]>): void {
    const capacity = this.#options.capacity();
    while (this.#open < capacity && this.#bytes < WINDOW_BYTES && this.#nextWaiting < this.#waiting.length) {
      this.#start(this.#waiting[this.#nextWaiting++] as Row);
    }
    if (this.#nextWaiting === this.#waiting.length && this.#input === 'idle') void this.#read(input);
  }

  #start(row: Row): void {
    const { work, recordBytes, isOrdered, halt } = this.#options;
    const place: Place = { bytes: 3 * row.json.length + recordBytes };
    this.#open++;
    this.#bytes += place.bytes;
    if (isOrdered) this.#places.push(place);
    const finish = (record: LabelRecord | undefined): void => {
      place.record = record;
      if (record && !isOrdered) this.#places.push(place);
      this.#open--;
      this.#wakeSoon();
    };
    work(row, row.index ?? this.#admitted).then(finish, (error: unknown) => {
      this.#fault ??= { error };
      halt.stop();
      finish(undefined);
    });
    this.#admitted++;
  }

  async #read(input: AsyncIterator<Row[]>): Promise<void> {
    this.#input = 'reading';
    try {
      const next = await input.next();
      this.#waiting = next.done ? [] : next.value;
      this.#nextWaiting = 0;
      this.#input = next.done ? 'ended' : 'idle';
    } catch (error) {
      this.#fault ??= { error };
      this.#input = 'ended';
    }
    // At once, so that a source that gives one row at a time fills the window within one turn of the event loop.
    this.#changed.fire();
  }

  /** Lets rows that finish in the same turn of the event loop go out together. */
  #wakeSoon(): void {
    if (this.#isWaking) return;
    this.#isWaking = true;
    setImmediate(() => {
      this.#isWaking = false;
      this.#changed.fire();
    });
  }
}
