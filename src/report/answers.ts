import { UsageError } from '../errors.js';
import type { QuestionSet } from '../questions/question.js';
import { type Cell, cellsOf } from '../rows/cell.js';
import { isObject } from '../rows/exact-json.js';
import { formatOfPath, withoutGzip } from '../rows/formats.js';
import { unwrapRecord } from '../rows/own-records.js';
import { readRows } from '../rows/read.js';
import { LabelRecord, type RecordFields } from '../rows/record.js';
import { Row, type RowSource } from '../rows/row.js';
import { TableRecords } from './table-records.js';

/** A closing sentence with a flag that `report` lacks. */
const ADVICE_FOR_LABEL = /\. [A-Z][^.]* --(?:input-format|sheet)\b.*/;

/** A file that `label` wrote, `-` for standard input, or the records themselves. */
export type Answers = string | Iterable<RecordFields> | AsyncIterable<RecordFields>;

/** `cells` gives the row with its long numbers exact, which costs more than `record.row`. */
export type Visit = (record: RecordFields, cells: () => Map<string, Cell>) => void;

/** Visits each record in turn. Resolves to whether they came from a table, which holds less than the JSONL. */
export async function readAnswers(
  answers: Answers,
  questions: QuestionSet,
  encoding: string | undefined,
  visit: Visit,
): Promise<{ isTable: boolean }> {
  if (typeof answers !== 'string') {
    let n = 0;
    for await (const value of answers) {
      const record = asRecord(value, n++, 'The answers');
      visit(record, () => cellsOf(value instanceof LabelRecord ? value.source : Row.of(record.row)));
    }
    return { isTable: false };
  }
  const name = answers === '-' ? 'standard input' : answers;
  const source = await openRows(answers, encoding);
  const table = source.columns?.length ? new TableRecords(source.columns, questions, name) : undefined;
  let n = 0;
  for await (const rows of source.batches()) {
    for (const row of rows) {
      if (row.error !== undefined) throw damaged(row.error);
      if (table) visit(table.recordOf(row, n++), () => table.inputCells(row));
      else visit(asRecord(row.value, n++, name), () => cellsOf(unwrapRecord(row)));
    }
  }
  return { isTable: table !== undefined };
}

/** Whether `encoding` is for this file. Only a table that a spreadsheet saved again can be in another than ours. */
export function takesEncoding(path: unknown): boolean {
  return typeof path === 'string' && formatOfPath(withoutGzip(path), ['csv', 'tsv']) !== undefined;
}

export function openRows(path: string, encoding: string | undefined): Promise<RowSource> {
  const options = { keepRecords: true, encoding: takesEncoding(path) ? encoding : undefined };
  return readRows(path === '-' ? [] : [path], options).catch((error: unknown) => {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(error.message.replace(ADVICE_FOR_LABEL, '. Give a file as classifyq wrote it.'));
  });
}

function asRecord(value: unknown, position: number, name: string): RecordFields {
  if (isObject(value) && isObject(value.answers) && Number.isInteger(value.index) && 'row' in value) {
    return value as unknown as RecordFields;
  }
  throw new UsageError(
    `${name}: entry ${position + 1} is not a record with "index", "row" and "answers". Give what label wrote, not its input.`,
  );
}

// Passing over it would let a file that was cut short pass a gate.
function damaged(fault: string): UsageError {
  return new UsageError(`${fault} Run label again to write the file anew: what is cached costs nothing.`);
}
