import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { UsageError } from '../errors.js';
import type { Cell } from './cell.js';
import { formatOfPath, TABLE_FORMATS, type TableFormat } from './formats.js';
import type { Dialect } from './input/reading.js';
import { inBatches } from './input/subset.js';
import type { Destination } from './output/destination.js';
import { openTarget, stoppedBy, type Target, targetOf } from './output/target.js';

export type { Cell };

export type ColumnType = 'string' | 'boolean' | 'integer' | 'double';

export interface TableOptions {
  /** Puts an apostrophe before CSV and TSV cells that a spreadsheet would run. @default true */
  readonly escapeFormulas?: boolean | undefined;
  readonly dialect?: Dialect | undefined;
  /** For Parquet. Other columns get the narrowest type that holds their values. */
  readonly types?: ReadonlyMap<string, ColumnType> | undefined;
}

export interface TableSpec extends TableOptions {
  readonly format: TableFormat;
  readonly columns: readonly string[];
  readonly destination: Destination;
  readonly spoolFolder: string;
}

/** Takes batches of items and writes them in some format. */
export interface Writer<Item> {
  write(items: readonly Item[]): Promise<void>;
  /** Writes what is left. */
  end(): Promise<void>;
  /** Frees what it holds, whether or not it has ended. */
  close?(): void;
}

export type TableWriter = Writer<readonly Cell[]>;

/** Writes a whole table as CSV, TSV, xlsx or Parquet, as the extension of `path` says. */
export async function writeTable(
  path: string,
  columns: readonly string[],
  rows: Iterable<readonly Cell[]>,
  options: TableOptions = {},
): Promise<void> {
  const format = tableFormatOf(path);
  const target = targetOf(path);
  const destination = openTarget(target);
  let table: TableWriter | undefined;
  try {
    table = await openTable({ ...options, format, columns, destination, spoolFolder: spoolFolderOf(target) });
    for (const batch of inBatches([...rows])) await table.write(batch);
    await table.end();
    await destination.commit();
  } catch (error) {
    throw stoppedBy(error, target);
  } finally {
    table?.close?.();
    destination.discard();
  }
}

/** Throws a UsageError when the extension is not that of a table. */
export function tableFormatOf(path: string): TableFormat {
  const format = formatOfPath(path, TABLE_FORMATS);
  if (format) return format;
  throw new UsageError(`${path} is not a table's name. End it in .${TABLE_FORMATS.join(', .')}.`);
}

export async function openTable(spec: TableSpec): Promise<TableWriter> {
  if (spec.format === 'xlsx') return (await import('./xlsx/write.js')).xlsxWriter(spec);
  if (spec.format === 'parquet') return (await import('./parquet/write.js')).parquetWriter(spec);
  return (await import('./output/csv.js')).csvWriter(spec);
}

/** Beside the output where there is one, because the temporary folder may be small or in memory. */
export function spoolFolderOf(target: Target): string {
  return target.kind === 'file' ? dirname(target.path) : tmpdir();
}
