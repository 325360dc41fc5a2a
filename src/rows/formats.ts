import { extname } from 'node:path';
import { UsageError } from '../errors.js';
import { didYouMean } from '../text.js';

export const INPUT_FORMATS = ['jsonl', 'json', 'csv', 'tsv', 'text', 'xlsx', 'parquet'] as const;
export const TABLE_FORMATS = ['csv', 'tsv', 'xlsx', 'parquet'] as const;
export const OUTPUT_FORMATS = ['jsonl', ...TABLE_FORMATS, 'table'] as const;

export type InputFormat = (typeof INPUT_FORMATS)[number];
export type TableFormat = (typeof TABLE_FORMATS)[number];
export type OutputFormat = (typeof OUTPUT_FORMATS)[number];

const OTHER_NAMES = new Map([
  ['ndjson', 'jsonl'],
  ['jsonlines', 'jsonl'],
  ['txt', 'text'],
  ['tab', 'tsv'],
  ['xlsm', 'xlsx'],
  ['pq', 'parquet'],
]);

/** The format that a flag names. */
export function formatNamed<Format extends string>(name: string, formats: readonly Format[], flag: string): Format {
  const format = findFormat(name, formats);
  if (format) return format;
  throw new UsageError(`${flag} ${name} is not known.${didYouMean(name, formats)} Use one of ${formats.join(', ')}.`);
}

/** The format that a file's extension names, if any. */
export function formatOfPath<Format extends string>(path: string, formats: readonly Format[]): Format | undefined {
  return findFormat(extname(path).slice(1), formats);
}

export function withoutGzip(path: string): string {
  return path.replace(/\.gz$/i, '');
}

export function isBinary(format: string | undefined): format is 'xlsx' | 'parquet' {
  return format === 'xlsx' || format === 'parquet';
}

function findFormat<Format extends string>(name: string, formats: readonly Format[]): Format | undefined {
  const folded = name.toLowerCase();
  return formats.find((format) => format === (OTHER_NAMES.get(folded) ?? folded));
}
