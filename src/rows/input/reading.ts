import type { Row } from '../row.js';

/** How a table was saved, so that ours opens in the same program. */
export interface Dialect {
  readonly delimiter?: string | undefined;
  readonly hasBom?: boolean | undefined;
  readonly lineEnd?: '\n' | '\r\n' | undefined;
  /** The types of a Parquet file's flat columns. Opaque here, because the published types cannot name a bundled library. */
  readonly schema?: readonly object[] | undefined;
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
