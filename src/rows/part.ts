import { extname } from 'node:path';
import { UsageError } from '../errors.js';
import { formatNamed, formatOfPath, INPUT_FORMATS, type InputFormat, withoutGzip } from './formats.js';
import type { Input } from './input.js';
import { checkText, openText } from './open-text.js';
import type { Dialect, Reading, ReadOptions } from './reading.js';
import type { Row } from './row.js';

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
  return openTextPart(input, hint, options);
}

function formatHint({ path, name }: Input, { inputFormat }: ReadOptions): InputFormat | undefined {
  if (inputFormat !== undefined) return formatNamed(inputFormat, INPUT_FORMATS, '--input-format');
  if (OTHER_SPREADSHEETS.has(extname(path).toLowerCase())) {
    throw new UsageError(`${name} is a kind of spreadsheet that cannot be read. Save it as .xlsx or .csv.`);
  }
  return formatOfPath(withoutGzip(path), INPUT_FORMATS);
}

async function openTextPart(input: Input, hint: InputFormat | undefined, options: ReadOptions): Promise<Part> {
  const first = await openText(input, hint, options);
  const { format, columns, dialect } = first;
  const part: Part = { input, format, columns, dialect, expectedRows: undefined, batches: () => rowsOf(first) };
  if (!input.isFile) return part;
  input.close();
  const length = await checkText(input, options);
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
