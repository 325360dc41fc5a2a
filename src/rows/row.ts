import { compactJson } from './exact-json.js';

/** One input row: its value for programs, and its exact text for the wire and the output. */
export class Row {
  /** Set for a row that came from one of classifyq's own records, which keeps its place. */
  index: number | undefined = undefined;
  #json: string | undefined;
  /** The text as it was read. It is respelt, and compared with `value`, only when someone asks. */
  readonly #written: string | undefined;
  #isPlain: boolean | undefined;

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
    return (this.#json ??= this.#written === undefined ? JSON.stringify(this.value) : compactJson(this.#written));
  }

  /** False when `value` lost something that `json` has: long numbers, `1.10`, the order of keys like "10". */
  get isPlain(): boolean {
    return (this.#isPlain ??= this.#written === undefined || this.json === JSON.stringify(this.value));
  }

  /** A copy to keep for long. The text of a row that was just read holds its whole batch in memory. */
  detached(): Row {
    const json = Buffer.from(this.json).toString();
    const copy = new Row(JSON.parse(json), json, this.error);
    copy.index = this.index;
    return copy;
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
