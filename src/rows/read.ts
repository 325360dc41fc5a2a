import { UsageError } from '../errors.js';
import { type InputFormat, isBinary } from './formats.js';
import { Input } from './input/input.js';
import { jsonRow } from './input/jsonl.js';
import type { ReadOptions } from './input/options.js';
import { openPart, type Part } from './input/part.js';
import { InputRows } from './input/source.js';
import { checkSubset } from './input/subset.js';
import { Row } from './row.js';

export type { ReadOptions };

const FORMAT_OPTIONS: readonly [keyof ReadOptions, (format: InputFormat) => boolean, string][] = [
  ['delimiter', (format) => format === 'csv' || format === 'tsv', 'CSV and TSV'],
  ['encoding', (format) => !isBinary(format), 'text formats'],
  ['sheet', (format) => format === 'xlsx', 'xlsx'],
];

/** Opens files, or standard input for none or `-`. Whatever can be refused at once is a UsageError from here. */
export async function readRows(files: readonly string[], options: ReadOptions = {}): Promise<InputRows> {
  checkSubset(options);
  if (files.length === 0 && process.stdin.isTTY) {
    throw new UsageError('There are no rows to read. Name a file, or pipe rows in.');
  }
  const inputs = (files.length > 0 ? files : ['-']).map((file) => new Input(file));
  if (inputs.filter(({ path }) => path === '-').length > 1) {
    throw new UsageError('Standard input can be read only once. Give "-" once.');
  }
  try {
    const parts: Part[] = [];
    for (const input of inputs) parts.push(await openPart(input, options));
    refuseIdleOptions(parts, options);
    return await InputRows.from(parts, options);
  } catch (error) {
    for (const input of inputs) input.close();
    throw error;
  }
}

/** One row that was typed: JSON, or else text. */
export function typedRow(text: string): InputRows {
  const row = jsonRow(text, '--state', 1);
  return InputRows.of(row.error === undefined ? row : Row.of(text));
}

function refuseIdleOptions(parts: readonly Part[], options: ReadOptions): void {
  for (const [option, appliesTo, formats] of FORMAT_OPTIONS) {
    if (options[option] === undefined || parts.some(({ format }) => appliesTo(format))) continue;
    const read = parts.map(({ input, format }) => `${input.name} is read as ${format}`)[0];
    throw new UsageError(`--${option} is only for ${formats}, and ${read}. Remove it, or set --input-format.`);
  }
}
