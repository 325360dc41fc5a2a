import { compactJson } from './exact-json.js';

/** One input row: its value for programs, and its exact text for the wire and the output. */
export class Row {
  /** Set for a row that came from one of classifyq's own records, which keeps its place. */
  index: number | undefined = undefined;
  #json: string | undefined;

  private constructor(
    readonly value: unknown,
    json: string | undefined,
    /** False when `value` lost something that `json` has: long numbers, `1.10`, the order of keys like "10". */
    readonly isPlain: boolean,
    /** Why the row could not be read. Its `value` is then its raw text. */
    readonly error?: string,
  ) {
    this.#json = json;
  }

  /** A row from a value that `JSON.stringify` writes faithfully. */
  static of(value: unknown): Row {
    return new Row(value, undefined, true);
  }

  /** A row from JSON text. Throws a SyntaxError when it is not JSON. */
  static parse(text: string): Row {
    const value: unknown = JSON.parse(text);
    const plain = JSON.stringify(value);
    const json = plain === text ? plain : compactJson(text);
    return new Row(value, json, json === plain);
  }

  static unreadable(rawText: string, error: string): Row {
    return new Row(rawText, undefined, true, error);
  }

  /** Compact JSON text, with numbers and key order as in the input. */
  get json(): string {
    this.#json ??= JSON.stringify(this.value);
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
