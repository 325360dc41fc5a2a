import { isDeepStrictEqual } from 'node:util';
import { unwrapRecord } from '../own-records.js';
import { type Row, RowSource } from '../row.js';
import type { ReadOptions } from './options.js';
import type { Part } from './part.js';
import { peek } from './peek.js';
import type { Dialect } from './reading.js';
import { firstRows, inBatches, sampleRows } from './subset.js';

/** The rows of files and pipes. What it has beyond a RowSource lets an output be checked before any request. */
export class InputRows extends RowSource {
  readonly columns: readonly string[] | undefined;
  readonly dialect: Dialect | undefined;
  /** Whether rows of the input may be left out. */
  readonly isSubset: boolean;
  readonly #parts: readonly Part[];
  readonly #options: ReadOptions;
  /** The rows given so far by the latest reading. */
  rowsRead = 0;
  #held: readonly Row[] | undefined;
  #started: AsyncIterable<Row[]> | undefined;

  private constructor(parts: readonly Part[], options: ReadOptions, held?: readonly Row[]) {
    super();
    const [first] = parts;
    const isUniform = parts.every(({ columns }) => isDeepStrictEqual(columns, first?.columns));
    this.columns = isUniform ? first?.columns : undefined;
    const hasOneSchema = parts.every(({ dialect }) => isDeepStrictEqual(dialect?.schema, first?.dialect?.schema));
    this.dialect = hasOneSchema ? first?.dialect : { ...first?.dialect, schema: undefined };
    this.isSubset = (held ?? options.limit ?? options.sample) !== undefined;
    this.#parts = parts;
    this.#options = options;
    this.#held = held;
  }

  static async from(parts: readonly Part[], options: ReadOptions): Promise<InputRows> {
    const source = new InputRows(parts, options);
    if (options.sample !== undefined) source.#held = await sampleRows(source.#read(), options.sample, options.seed);
    return source;
  }

  static of(row: Row): InputRows {
    return new InputRows([], {}, [row]);
  }

  get expectedRows(): number | undefined {
    if (this.#held) return this.#held.length;
    const total = this.#parts.reduce((sum, part) => sum + (part.expectedRows ?? Infinity), 0);
    const expected = Math.min(total, this.#options.limit ?? Infinity);
    return Number.isFinite(expected) ? expected : undefined;
  }

  /** Whether `batches` may be called more than once. */
  get isRepeatable(): boolean {
    return this.#held !== undefined || this.#parts.every(({ input }) => input.isFile);
  }

  batches(): AsyncIterable<Row[]> {
    const rows = (this.#started ?? this.#read())[Symbol.asyncIterator]();
    const iterator: AsyncIterator<Row[]> = {
      next: () => rows.next(),
      // A generator would first wait for its pending read, which on an open pipe may never end.
      return: () => {
        this.close();
        return Promise.resolve({ done: true, value: undefined });
      },
    };
    return { [Symbol.asyncIterator]: () => iterator };
  }

  /** Whether the input is classifyq's own records, judging by its first row. */
  async isFedBack(): Promise<boolean> {
    if (this.columns) return false;
    const { head, all } = await peek(this.#started ?? this.#read(), (batches) => batches.length > 0);
    if (this.isRepeatable) this.close();
    else this.#started = all;
    return head[0]?.[0]?.index !== undefined;
  }

  /** Reads a pipe to its end and keeps its rows in memory. */
  async makeRepeatable(): Promise<void> {
    if (this.isRepeatable) return;
    const held: Row[][] = [];
    for await (const rows of this.batches()) held.push(rows);
    this.#held = held.flat();
    this.#started = undefined;
  }

  close(): void {
    for (const { input } of this.#parts) input.close();
  }

  async *#read(): AsyncGenerator<Row[]> {
    const { limit } = this.#options;
    const all = this.#held ? inBatches(this.#held) : this.#readParts();
    this.rowsRead = 0;
    for await (const rows of limit === undefined ? all : firstRows(all, limit)) {
      this.rowsRead += rows.length;
      yield rows;
    }
  }

  async *#readParts(): AsyncGenerator<Row[]> {
    for (const part of this.#parts) {
      const mayHoldRecords = !this.#options.keepRecords && !part.columns;
      try {
        for await (const rows of part.batches()) {
          if (rows.length > 0) yield mayHoldRecords ? rows.map(unwrapRecord) : rows;
        }
      } finally {
        part.input.close();
      }
    }
  }
}
