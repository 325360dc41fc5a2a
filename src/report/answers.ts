import { messageOf, UsageError } from '../errors.js';
import type { QuestionSet } from '../questions/question.js';
import { type Cell, cellsOf } from '../rows/cell.js';
import { isObject } from '../rows/exact-json.js';
import { formatOfPath, INPUT_FORMATS, withoutGzip } from '../rows/formats.js';
import { decode } from '../rows/input/decode.js';
import { Input } from '../rows/input/input.js';
import { isBlank, linesOf } from '../rows/input/lines.js';
import { unwrapRecord } from '../rows/own-records.js';
import { readRows } from '../rows/read.js';
import { LabelRecord, type RecordFields } from '../rows/record.js';
import { Row, type RowSource } from '../rows/row.js';
import { TableRecords } from './table-records.js';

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
  const input = new Input(answers);
  if (formatOfPath(withoutGzip(answers), INPUT_FORMATS) === 'jsonl') {
    await readJsonl(input, visit);
    return { isTable: false };
  }
  const source = await openRows(answers, encoding);
  const table = source.columns?.length ? new TableRecords(source.columns, questions, input.name) : undefined;
  let n = 0;
  for await (const rows of source.batches()) {
    for (const row of rows) {
      if (row.error !== undefined) throw damaged(row.error);
      if (table) visit(table.recordOf(row, n++), () => table.inputCells(row));
      else visit(asRecord(row.value, n++, input.name), () => cellsOf(unwrapRecord(row)));
    }
  }
  return { isTable: table !== undefined };
}

/** Whether `encoding` is for this file. Only a table that a spreadsheet saved again can be in another than ours. */
export function takesEncoding(path: unknown): boolean {
  return typeof path === 'string' && formatOfPath(withoutGzip(path), ['csv', 'tsv']) !== undefined;
}

export function openRows(path: string, encoding: string | undefined): Promise<RowSource> {
  return readRows(path === '-' ? [] : [path], {
    keepRecords: true,
    encoding: takesEncoding(path) ? encoding : undefined,
  });
}

// Not through readRows, whose checks before a first request make it take half as long again.
async function readJsonl(input: Input, visit: Visit): Promise<void> {
  let n = 0;
  for await (const { firstLine, lines } of linesOf({ name: input.name, chunks: (await decode(input)).chunks })) {
    lines.forEach((line, offset) => {
      if (isBlank(line)) return;
      // trimStart drops the byte order mark that `cat` leaves at a seam.
      const json = line.trimStart();
      let value: unknown;
      try {
        value = JSON.parse(json);
      } catch (error) {
        throw damaged(`${input.name}, line ${firstLine + offset}: not valid JSON (${messageOf(error)}).`);
      }
      visit(asRecord(value, n++, input.name), () => cellsOf(unwrapRecord(Row.parse(json))));
    });
  }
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
