import type { ErrorKind, Usage } from '../run/model.js';
import type { Answer } from '../verdicts/answer.js';
import type { Row } from './row.js';

export interface RecordFields {
  /** Counts rows from 0. */
  index: number;
  /** The input row, unchanged. */
  row: unknown;
  /** By question key. A failed row keeps the answers that it did get. */
  answers: Record<string, Answer>;
  /** As the service reported it. An answer from another model has its own. */
  model: string | null;
  /** What this run paid for the row. `cost` is null when unknown. */
  usage: Usage;
  cached: boolean;
  error_kind: ErrorKind | null;
  error_message: string | null;
}

/** What `label` gives for one row. */
export class LabelRecord implements RecordFields {
  readonly index: number;
  readonly row: unknown;
  readonly answers: Record<string, Answer>;
  readonly model: string | null;
  readonly usage: Usage;
  readonly cached: boolean;
  readonly error_kind: ErrorKind | null;
  readonly error_message: string | null;
  readonly #source: Row;

  constructor(source: Row, fields: Omit<RecordFields, 'row'>) {
    this.index = fields.index;
    this.row = source.value;
    this.answers = fields.answers;
    this.model = fields.model;
    this.usage = fields.usage;
    this.cached = fields.cached;
    this.error_kind = fields.error_kind;
    this.error_message = fields.error_message;
    this.#source = source;
  }

  /** The row with its exact text. */
  get source(): Row {
    return this.#source;
  }

  /** One line of JSONL, without its line end. Unlike `JSON.stringify`, it keeps the row's long numbers and key order. */
  toLine(): string {
    const { index, answers, model, usage, cached, error_kind, error_message } = this;
    const rest = JSON.stringify({ answers, model, usage, cached, error_kind, error_message });
    return `{"index":${index},"row":${this.#source.json},${rest.slice(1)}`;
  }
}
