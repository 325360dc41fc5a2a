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
