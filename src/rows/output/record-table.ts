import type { QuestionSet } from '../../questions/question.js';
import { cellsIn, cellsOf } from '../cell.js';
import { isObject } from '../exact-json.js';
import { InputRows } from '../input/source.js';
import { unwrapRecord } from '../own-records.js';
import { LabelRecord, type RecordFields } from '../record.js';
import { freeName, recordColumns, unreadableText } from '../record-columns.js';
import { Row, type RowSource } from '../row.js';
import { openTable, type TableSpec, type Writer } from '../table.js';
import { checkFitsSheet } from '../xlsx/fit.js';
import { Spool } from './spool.js';

export interface RecordTableSpec extends Omit<TableSpec, 'columns'> {
  readonly questions: QuestionSet;
}

/** Writes records as a table: the input's columns, then ours. */
export async function recordTable(source: RowSource, spec: RecordTableSpec): Promise<Writer<LabelRecord>> {
  const isRepeatable = source instanceof InputRows && source.isRepeatable;
  if (!isRepeatable) return source.columns ? fixedTable(source.columns, spec) : spooledTable(spec);
  const isSheet = spec.format === 'xlsx';
  if (source.columns && !isSheet) return fixedTable(source.columns, spec);
  const columns = new Set(source.columns);
  let count = 0;
  for await (const rows of source.batches()) {
    for (const row of rows) {
      addColumns(columns, row);
      if (isSheet)
        checkFitsSheet(row.error ? [unreadableText(row.error, row.value)] : [...cellsOf(row).values()], ++count);
    }
  }
  return fixedTable([...columns], spec);
}

/** The record that `toLine` wrote. */
export function recordOfLine(line: string): LabelRecord {
  const parsed = Row.parse(line);
  return new LabelRecord(unwrapRecord(parsed), parsed.value as RecordFields);
}

async function fixedTable(inputColumns: readonly string[], spec: RecordTableSpec): Promise<Writer<LabelRecord>> {
  const ours = recordColumns(spec.questions);
  const types = new Map(ours.map(({ name, type }) => [freeName(name, inputColumns), type]));
  const table = await openTable({ ...spec, columns: [...inputColumns, ...types.keys()], types });
  const write = (records: readonly LabelRecord[]): Promise<void> =>
    table.write(
      records.map((record) => {
        const cells = cellsIn(record.source, inputColumns);
        for (const column of ours) cells.push(column.cellOf(record));
        return cells;
      }),
    );
  return { ...table, write };
}

/** The header must name every field, and in a pipe the last row may bring a new one. */
function spooledTable(spec: RecordTableSpec): Writer<LabelRecord> {
  const spool = new Spool(spec.spoolFolder);
  const columns = new Set<string>();
  let table: Writer<LabelRecord> | undefined;
  return {
    async write(records) {
      for (const { source } of records) addColumns(columns, source);
      spool.append(records.map((record) => record.toLine()));
    },
    async end() {
      table = await fixedTable([...columns], spec);
      for (const lines of spool.batches()) await table.write(lines.map(recordOfLine));
      await table.end();
    },
    close() {
      table?.close?.();
      spool.close();
    },
  };
}

function addColumns(columns: Set<string>, row: Row): void {
  // Finding the exact order of a row's fields costs more than seeing that none is new.
  if (isObject(row.value) && Object.keys(row.value).every((name) => columns.has(name))) return;
  for (const name of cellsOf(row).keys()) columns.add(name);
}
