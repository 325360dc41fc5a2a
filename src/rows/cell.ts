import { isObject, membersOf } from './exact-json.js';
import type { Row } from './row.js';

/** A number that a double would change, such as 1234567890123456789 or 1.10. */
export interface ExactNumber {
  readonly digits: string;
}

export type Cell = string | number | boolean | ExactNumber | null | undefined;

/** The column of a row that is not an object. */
const WHOLE_ROW = 'row';

const FORMULA = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const NUMBER = /^\s*[+-]?(?:\d[\d.,]*|\.\d+)(?:e[+-]?\d+)?%?\s*$/i;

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

/** A row's cells in some columns. */
export function cellsIn(row: Row, columns: readonly string[]): Cell[] {
  const { value } = row;
  if (isObject(value) && row.isPlain) {
    return columns.map((name) => (Object.hasOwn(value, name) ? cellOf(value[name]) : undefined));
  }
  const cells = cellsOf(row);
  return columns.map((name) => cells.get(name));
}

export function textOf(cell: Cell): string {
  if (cell === null || cell === undefined) return '';
  return typeof cell === 'object' ? cell.digits : String(cell);
}

/** A cell's text, after an apostrophe if a spreadsheet would run it. csv-stringify's own option also alters -5. */
export function inertText(cell: Cell): string {
  return typeof cell === 'string' && FORMULA.test(cell) && !NUMBER.test(cell) ? `'${cell}` : textOf(cell);
}

export function jsonOf(cell: Cell): string {
  return typeof cell === 'object' && cell !== null ? cell.digits : JSON.stringify(cell ?? null);
}

/** A cell's number, unless a double would lose digits. `3.0` and `1e-05`, as Python writes floats, lose none. */
export function doubleOf(cell: Cell): number | undefined {
  if (typeof cell === 'number') return cell;
  if (typeof cell !== 'object' || cell === null) return undefined;
  const isFloat = /^-?(?:\d{1,15}\.0|[1-9](?:\.\d{1,16})?e[+-]?[0-2]?\d\d?)$/i.test(cell.digits);
  return isFloat ? Number(cell.digits) : undefined;
}

function cellOf(value: unknown): Cell {
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : (value as Cell);
}

function cellOfJson(json: string): Cell {
  if (json[0] === '{' || json[0] === '[') return json;
  const value = JSON.parse(json) as Cell;
  return typeof value === 'number' && String(value) !== json ? { digits: json } : value;
}
