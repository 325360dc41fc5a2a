import { plural } from '../../text.js';
import { Row } from '../row.js';
import type { CsvLayout } from './csv-layout.js';
import { type CsvRecord, csvRecords } from './csv-records.js';
import { filledWidth, Header } from './header.js';
import type { Text } from './lines.js';
import type { Reading } from './reading.js';

export function readCsv(text: Text, layout: CsvLayout): Reading {
  const header = new Header(layout.header);
  async function* batches(): AsyncGenerator<Row[]> {
    for await (const records of csvRecords(text, layout, header.names.length)) {
      yield records.filter((record) => isData(record, layout)).map((record) => csvRow(record, header, text.name));
    }
  }
  return { columns: header.names, batches: batches() };
}

function isData({ line, cells }: CsvRecord, { headerLine }: CsvLayout): boolean {
  return line > headerLine && (!cells || filledWidth(cells) > 0);
}

function csvRow({ line, raw, cells }: CsvRecord, header: Header, name: string): Row {
  if (!cells) return Row.unreadable(raw, `${name}, line ${line}: a quote opens here and is not closed.`);
  if (cells.length >= header.namedWidth && cells.length <= header.names.length) return header.rowOf(cells);
  const widths = `${plural(cells.length, 'cell')}, but the header has ${header.names.length}`;
  return Row.unreadable(raw, `${name}, line ${line}: ${widths}.`);
}
