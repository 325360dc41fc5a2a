import { isObject, membersOf } from './exact-json.js';
import type { Row } from './row.js';

/** A number that a double would change, such as 1234567890123456789 or 1.10. */
export interface ExactNumber {
  readonly digits: string;
}

export type Cell = string | number | boolean | ExactNumber | null | undefined;

/** The column of a row that is not an object. */
const WHOLE_ROW = 'row';

/** A row's cells by column, in order. Nested values become JSON text. An unreadable row has none. */
export function cellsOf(row: Row): Map<string, Cell> {
  const cells = new Map<string, Cell>();
  const { value } = row;
  if (row.error !== undefined) return cells;
  if (!isObject(value)) return cells.set(WHOLE_ROW, cellOfJson(row.json));
  if (row.isPlain) for (const name of Object.keys(value)) cells.set(name, cellOf(value[name]));
  else for (const [name, json] of membersOf(row.json)) cells.set(name, cellOfJson(json));
  return cells;
}

export function textOf(cell: Cell): string {
  if (cell === null || cell === undefined) return '';
  return typeof cell === 'object' ? cell.digits : String(cell);
}

function cellOf(value: unknown): Cell {
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : (value as Cell);
}

function cellOfJson(json: string): Cell {
  if (json[0] === '{' || json[0] === '[') return json;
  const value = JSON.parse(json) as Cell;
  return typeof value === 'number' && String(value) !== json ? { digits: json } : value;
}
