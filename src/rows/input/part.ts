import { statSync } from 'node:fs';
import { extname } from 'node:path';
import { UsageError } from '../../errors.js';
import { causeOf } from '../file-errors.js';
import { formatNamed, formatOfPath, INPUT_FORMATS, type InputFormat, isBinary, withoutGzip } from '../formats.js';
import type { Row } from '../row.js';
import type { Input } from './input.js';
import { checkText, openText } from './open-text.js';
import type { ReadOptions } from './options.js';
import type { Dialect, Reading } from './reading.js';

const OTHER_SPREADSHEETS = new Set(['.xls', '.xlsb', '.ods', '.numbers']);

/** One of a run's inputs, checked and ready to be read. */
export interface Part {
  readonly input: Input;
  readonly format: InputFormat;
  readonly columns: readonly string[] | undefined;
  readonly dialect: Dialect | undefined;
  expectedRows: number | undefined;
  /** A file can be read many times, a pipe once. */
  batches(): AsyncGenerator<Row[]>;
}

export async function openPart(input: Input, options: ReadOptions): Promise<Part> {
  const hint = formatHint(input, options);
  return isBinary(hint) ? openBinaryPart(input, hint, options) : openTextPart(input, hint, options);
}

function formatHint({ path, name }: Input, { inputFormat }: ReadOptions): InputFormat | undefined {
  if (inputFormat !== undefined) return formatNamed(inputFormat, INPUT_FORMATS, '--input-format');
  if (OTHER_SPREADSHEETS.has(extname(path).toLowerCase())) {
    throw new UsageError(`${name} is a kind of spreadsheet that cannot be read. Save it as .xlsx or .csv.`);
  }
  return formatOfPath(withoutGzip(path), INPUT_FORMATS);
}

async function openBinaryPart(input: Input, format: 'xlsx' | 'parquet', options: ReadOptions): Promise<Part> {
  const { name, path } = input;
  if (!input.isFile) throw new UsageError(`${format} cannot be read from ${name}. Save it as a file, and name that.`);
  if (statSync(path).size === 0) return { ...(await openTextPart(input, 'csv', {})), format };
  const unreadable = (error: unknown): UsageError => {
    if (error instanceof UsageError) return error;
    const advice = 'Check that it is whole and has no password, or name its format with --input-format.';
    return new UsageError(`Cannot read ${name} as ${format} (${causeOf(error)}). ${advice}`);
  };
  const opening =
    format === 'xlsx'
      ? (await import('../xlsx/read.js')).openXlsx(path, options)
      : (await import('../parquet/read.js')).openParquet(path);
  const { columns, dialect, rowCount, batches } = await opening.catch((error: unknown) => {
    throw unreadable(error);
  });
  async function* checked(): AsyncGenerator<Row[]> {
    try {
      yield* batches;
    } catch (error) {
      throw unreadable(error);
    }
  }
  return { input, format, columns, dialect, expectedRows: rowCount, batches: checked };
}

async function openTextPart(input: Input, hint: InputFormat | undefined, options: ReadOptions): Promise<Part> {
  const first = await openText(input, hint, options);
  const { format, columns, dialect } = first;
  const part: Part = { input, format, columns, dialect, expectedRows: undefined, batches: () => rowsOf(first) };
  if (!input.isFile) return part;
  input.close();
  // No request waits on records, so they need no pass of their own.
  const length = options.keepRecords ? statSync(input.path).size : await checkText(input, format, options);
  part.batches = async function* (): AsyncGenerator<Row[]> {
    const reading = await openText(input, hint, options);
    let count = 0;
    for await (const rows of reading.batches) {
      count += rows.length;
      part.expectedRows = Math.round((count * length) / (reading.charactersRead() || 1));
      yield rows;
    }
    part.expectedRows = count;
  };
  // Unlike a broken line, a broken JSON array cannot be read past, so all of it is checked now.
  for await (const rows of part.batches()) if (format !== 'json' && rows.length > 0) break;
  input.close();
  return part;
}

async function* rowsOf(reading: Reading): AsyncGenerator<Row[]> {
  yield* reading.batches;
}
