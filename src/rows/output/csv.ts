import { stringify } from 'csv-stringify/sync';
import { type Cell, inertText, textOf } from '../cell.js';
import type { TableSpec, TableWriter } from '../table.js';

export function csvWriter({ format, columns, destination, dialect, escapeFormulas = true }: TableSpec): TableWriter {
  // Where Excel saves semicolons, it also expects them.
  const delimiter = format === 'tsv' ? '\t' : dialect?.delimiter === ';' ? ';' : ',';
  const style = { delimiter, record_delimiter: dialect?.lineEnd ?? '\n', quoted_match: /[\r\n]/ };
  const toText = escapeFormulas ? inertText : textOf;
  let header = (dialect?.hasBom ? '\ufeff' : '') + stringify([columns.map(toText)], style);
  const write = (rows: readonly (readonly Cell[])[]): Promise<void> => {
    const texts = rows.map((cells) => cells.map(toText));
    const text = header + stringify(texts, style);
    header = '';
    return destination.write(text);
  };
  return { write, end: () => write([]) };
}
