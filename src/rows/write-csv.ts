import { stringify } from 'csv-stringify/sync';
import { type Cell, textOf } from './cell.js';
import type { TableSpec, TableWriter } from './table.js';

const FORMULA = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const NUMBER = /^\s*[+-]?(?:\d[\d.,]*|\.\d+)(?:e[+-]?\d+)?%?\s*$/i;

export interface CsvStyle {
  readonly delimiter: string;
  readonly lineEnd: string;
}

export function csvWriter({ format, columns, destination, dialect, escapeFormulas = true }: TableSpec): TableWriter {
  // Where Excel saves semicolons, it also expects them.
  const delimiter = format === 'tsv' ? '\t' : dialect?.delimiter === ';' ? ';' : ',';
  const style = { delimiter, lineEnd: dialect?.lineEnd ?? '\n' };
  const toText = escapeFormulas ? inertText : textOf;
  let header = (dialect?.hasBom ? '\ufeff' : '') + csvLines([columns.map(toText)], style);
  const write = (rows: readonly (readonly Cell[])[]): Promise<void> => {
    const texts = rows.map((cells) => cells.map(toText));
    const text = header + csvLines(texts, style);
    header = '';
    return destination.write(text);
  };
  return { write, end: () => write([]) };
}

export function csvLines(rows: string[][], { delimiter, lineEnd }: CsvStyle): string {
  return stringify(rows, { delimiter, record_delimiter: lineEnd, quoted_match: /[\r\n]/ });
}

/** A cell's text, after an apostrophe if a spreadsheet would run it. csv-stringify's own option also alters -5. */
export function inertText(cell: Cell): string {
  return typeof cell === 'string' && FORMULA.test(cell) && !NUMBER.test(cell) ? `'${cell}` : textOf(cell);
}
