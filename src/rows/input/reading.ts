import type { SchemaElement } from 'hyparquet';
import type { Row } from '../row.js';

export interface ReadOptions {
  /** `jsonl`, `json`, `csv`, `tsv`, `text`, `xlsx` or `parquet`. By default the extension or the content says. */
  readonly inputFormat?: string | undefined;
  /** One character, or `tab`. By default the first rows say. */
  readonly delimiter?: string | undefined;
  /** @default 'utf-8' */
  readonly encoding?: string | undefined;
  /** A worksheet's name, or its number counted from 1. */
  readonly sheet?: string | undefined;
  /** Only the first rows. */
  readonly limit?: number | undefined;
  /** So many rows at random, in input order. */
  readonly sample?: number | undefined;
  /** @default 0 */
  readonly seed?: number | undefined;
  /** Gives classifyq's own records as they are, not as their `row`. */
  readonly keepRecords?: boolean | undefined;
}

/** How a table was saved, so that ours opens in the same program. */
export interface Dialect {
  readonly delimiter?: string | undefined;
  readonly hasBom?: boolean | undefined;
  readonly lineEnd?: '\n' | '\r\n' | undefined;
  /** The types of a Parquet file's flat columns. */
  readonly schema?: readonly SchemaElement[] | undefined;
}

/** What a format's reader gives for one input, once it has seen that the input is of that format. */
export interface Reading {
  readonly columns?: readonly string[] | undefined;
  readonly dialect?: Dialect | undefined;
  /** Where the format states it. */
  readonly rowCount?: number | undefined;
  /** xlsx and Parquet can be read again; text must be opened anew. */
  readonly batches: AsyncIterable<Row[]>;
}
