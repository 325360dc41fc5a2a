import { compactJson } from './exact-json.js';

/** One input row: its value for programs, and its exact text for the wire and the output. */
export class Row {
  /** Set for a row that came from one of classifyq's own records, which keeps its place. */
  index: number | undefined = undefined;
  #json: string | undefined;
  /** The text as it was read, until someone needs it. Comparing it with `value` costs more than parsing did. */
  #written: string | undefined;
  #isPlain = true;

  private constructor(
    readonly value: unknown,
    written: string | undefined,
    /** Why the row could not be read. Its `value` is then its raw text. */
    readonly error?: string,
  ) {
    this.#written = written;
  }

  /** A row from a value that `JSON.stringify` writes faithfully. */
  static of(value: unknown): Row {
    return new Row(value, undefined);
  }

  /** A row from JSON text. Throws a SyntaxError when it is not JSON. */
  static parse(text: string): Row {
    return new Row(JSON.parse(text), text);
  }

  static unreadable(rawText: string, error: string): Row {
    return new Row(rawText, undefined, error);
  }

  /** Compact JSON text, with numbers and key order as in the input. */
  get json(): string {
    return this.#json ?? this.#settle();
  }

  /** False when `value` lost something that `json` has: long numbers, `1.10`, the order of keys like "10". */
  get isPlain(): boolean {
    if (this.#written !== undefined) this.#settle();
    return this.#isPlain;
  }

  /** A copy to keep for long. The text of a row that was just read holds its whole batch in memory. */
  detached(): Row {
    const json = Buffer.from(this.json).toString();
    const copy = new Row(JSON.parse(json), json, this.error);
    copy.index = this.index;
    return copy;
  }

  #settle(): string {
    const plain = JSON.stringify(this.value);
    this.#json = this.#written === undefined || this.#written === plain ? plain : compactJson(this.#written);
    this.#isPlain = this.#json === plain;
    this.#written = undefined;
    return this.#json;
  }
}

/** Rows in the batches in which they arrive. A batch is never held back to wait for more input. */
export abstract class RowSource {
  /** The names of the columns, when every row has the same ones. */
  abstract readonly columns: readonly string[] | undefined;
  /** The number of rows, or an estimate that improves as they are read. Unknown for a pipe. */
  abstract readonly expectedRows: number | undefined;
  abstract batches(): AsyncIterable<Row[]>;
}
