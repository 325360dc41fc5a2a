import { UsageError } from '../errors.js';
import { grouped } from '../text.js';

export const MAX_ROW_CHARACTERS = 16_000_000;
export const MAX_NESTING = 500;
export const MAX_WORKBOOK_BYTES = 1_000_000_000;

/** Excel's own limits. The header takes one more row. */
export const MAX_SHEET_ROWS = 1_048_575;
export const MAX_SHEET_COLUMNS = 16_384;
export const MAX_CELL_CHARACTERS = 32_767;

export function rowTooLong(name: string, line: number): UsageError {
  return new UsageError(
    `${name}:${line}: this row has over ${grouped(MAX_ROW_CHARACTERS)} characters, which is the limit. Split it, or look for a missing quote.`,
  );
}

/** Whether JSON text has enough brackets for it. Counting them takes a fraction of the time of `isTooDeep`. */
export function mayBeTooDeep(json: string): boolean {
  if (json.length <= 2 * MAX_NESTING) return false;
  let count = 0;
  for (const bracket of ['{', '[']) {
    for (let at = json.indexOf(bracket); at >= 0; at = json.indexOf(bracket, at + 1)) {
      if (++count > MAX_NESTING) return true;
    }
  }
  return false;
}

export function isTooDeep(value: unknown, levelsLeft: number = MAX_NESTING): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levelsLeft === 0) return true;
  if (Array.isArray(value)) return value.some((item) => isTooDeep(item, levelsLeft - 1));
  // Not Object.values, whose lists slow the reading of JSONL by a fifth.
  for (const key in value) if (isTooDeep(value[key as keyof object], levelsLeft - 1)) return true;
  return false;
}
