import { UsageError } from '../../errors.js';
import { grouped } from '../../text.js';
import type { Cell } from '../cell.js';
import { MAX_CELL_CHARACTERS, MAX_SHEET_COLUMNS, MAX_SHEET_ROWS } from '../limits.js';

/** Refuses a row that a sheet cannot hold. `number` counts rows from 1, below the header. */
export function checkFitsSheet(cells: readonly Cell[], number: number): void {
  if (number > MAX_SHEET_ROWS) throw tooBig(`it has over ${grouped(MAX_SHEET_ROWS)} rows`);
  if (cells.length > MAX_SHEET_COLUMNS) throw tooBig(`it has over ${grouped(MAX_SHEET_COLUMNS)} columns`);
  if (cells.some((cell) => typeof cell === 'string' && cell.length > MAX_CELL_CHARACTERS)) {
    const row = number === 0 ? 'the header' : `row ${grouped(number)}`;
    throw tooBig(`${row} has a cell of over ${grouped(MAX_CELL_CHARACTERS)} characters`);
  }
}

function tooBig(cause: string): UsageError {
  return new UsageError(`The table is too big for xlsx: ${cause}. Write .csv, .parquet or .jsonl.`);
}
