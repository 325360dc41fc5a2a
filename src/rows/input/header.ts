import { objectJson } from '../exact-json.js';
import { Row } from '../row.js';
import { isBlank } from './lines.js';

const MOST_TITLE_ROWS = 20;
const NAME = /^(?:[\p{L}_#][^.!?\r\n]{0,40}(?:\.\S+)?|)$/u;

/** A table's columns, each with a name of its own. */
export class Header {
  readonly names: readonly string[];
  /** The number of cells up to the last that has a name. */
  readonly namedWidth: number;
  readonly #isUnnamed: readonly boolean[];
  /** Whether a JavaScript object would lose or reorder one of the names. */
  readonly #needsExactText: boolean;

  constructor(cells: readonly string[]) {
    const written = cells.map((cell) => cell.trim());
    const taken = new Set(written);
    const seen = new Set<string>();
    this.names = written.map((name, position) => {
      if (name && !seen.has(name)) return (seen.add(name), name);
      let unique = name || `column_${position + 1}`;
      for (let count = 2, stem = unique; taken.has(unique); count++) unique = `${stem}_${count}`;
      taken.add(unique);
      return unique;
    });
    this.namedWidth = filledWidth(written);
    this.#isUnnamed = written.map((name) => name === '');
    this.#needsExactText = this.names.some((name) => name === '__proto__' || /^\d+$/.test(name));
  }

  /** A column with no name is in a row only where it has a value. */
  rowOf(cells: readonly string[]): Row {
    if (this.#needsExactText) return this.rowOfJson(cells.map((cell) => JSON.stringify(cell)));
    const value: Record<string, string> = {};
    this.names.forEach((name, position) => {
      const cell = cells[position] ?? '';
      if (cell !== '' || !this.#isUnnamed[position]) value[name] = cell;
    });
    return Row.of(value);
  }

  /** The same from the JSON text of each cell. */
  rowOfJson(cells: readonly (string | undefined)[]): Row {
    const members = this.names.map((name, position) => [name, cells[position] ?? '""'] as const);
    return Row.parse(objectJson(members.filter(([, json], position) => json !== '""' || !this.#isUnnamed[position])));
  }
}

/** The position of the header among a table's first rows, below any titles and empty rows. -1 when all are empty. */
export function findHeader(rows: readonly (readonly string[])[]): number {
  const widths = rows.map(filledWidth);
  const first = widths.findIndex((width) => width > 0);
  if (isGroupRow(rows.slice(first).filter((cells) => filledWidth(cells) > 0)) && widths[first + 1]) return first + 1;
  const usual = commonest(widths.slice(first + 1).filter((width) => width > 0)) ?? 0;
  const wide = widths.findIndex((width) => width >= usual);
  if (wide <= first || wide > first + MOST_TITLE_ROWS || !isHeaderLike(rows[wide] ?? [])) return first;
  const isSetApart = widths[wide - 1] === 0;
  const areSingleCells = rows.slice(first, wide).every((cells) => cells.filter((cell) => !isBlank(cell)).length <= 1);
  return isSetApart || areSingleCells ? wide : first;
}

/** Whether the first row names groups of columns: it has gaps, the next has only names, and no later row has. */
function isGroupRow([groups = [], names = [], ...body]: readonly (readonly string[])[]): boolean {
  const areNames = (cells: readonly string[]): boolean => cells.every((cell) => NAME.test(cell.trim()));
  const gaps = names.filter((_, position) => isBlank(groups[position] ?? '')).length;
  return gaps > 1 && !names.some(isBlank) && areNames(names) && body.length > 0 && !body.some(areNames);
}

/** Whether cells read as names of columns, not as data or as the parts of a sentence. */
export function isHeaderLike(cells: readonly string[]): boolean {
  return cells.filter((cell) => NAME.test(cell.trim())).length > cells.length / 2;
}

/** Whether most rows have names in the same places as a supposed header, which may then be one of them. */
export function isLikeRows(header: readonly string[], body: readonly (readonly string[])[]): boolean {
  const shapeOf = (cells: readonly string[]): string => cells.map((cell) => NAME.test(cell.trim())).join();
  return body.filter((cells) => shapeOf(cells) === shapeOf(header)).length > body.length / 2;
}

/** The number of cells up to the last that is not empty. */
export function filledWidth(cells: readonly string[]): number {
  return cells.findLastIndex((cell) => !isBlank(cell)) + 1;
}

/** The most frequent of some numbers; of those that tie, the first. */
export function commonest(numbers: readonly number[]): number | undefined {
  const counts = new Map<number, number>();
  for (const number of numbers) counts.set(number, (counts.get(number) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}
