import { createHash } from 'node:crypto';
import { UsageError } from '../../errors.js';
import type { QuestionSet } from '../../questions/question.js';
import { type Cell, cellsIn, cellsOf, doubleOf, inertText } from '../cell.js';
import type { TableFormat } from '../formats.js';
import type { InputRows } from '../input/source.js';
import { isRecord, unwrapRecord } from '../own-records.js';
import { readRows } from '../read.js';
import type { LabelRecord } from '../record.js';
import { recordColumns, writtenName } from '../record-columns.js';
import type { Row } from '../row.js';
import { openTable, type TableSpec, type Writer } from '../table.js';
import { recordOfLine } from './record-table.js';
import { type Span, Spool } from './spool.js';
import type { Target } from './target.js';

export interface MergeSpec extends Omit<TableSpec, 'columns' | 'format'> {
  readonly format: TableFormat | 'jsonl';
  readonly questions: QuestionSet;
}

/** An answers file in one of our formats. Each `entry` is one of its lines or rows. */
interface AnswersFile {
  /** Undefined for an entry that is not one of our records. */
  indexOf(entry: Row): number | undefined;
  /** Text that is the same for a row and for the entry that was written for it. */
  textOfEntry(entry: Row): string;
  textOfRow(row: Row): string;
  hasOtherQuestions(entry: Row): boolean;
  /** Takes each entry, with the line of the record that replaces it, if any. */
  rewriter(): Promise<Writer<readonly [Row, string | undefined]>>;
}

/**
 * Checks that fed-back records came from the answers file `target`, and gives a writer that puts new records in their
 * places. Undefined when they are all of that file's records, so that nothing of it needs keeping.
 */
export async function openMerge(
  target: Target,
  source: InputRows,
  spec: MergeSpec,
): Promise<Writer<LabelRecord> | undefined> {
  const refusal = (cause: string): UsageError =>
    new UsageError(`These records cannot be merged into ${target.name}: ${cause}. Give another -o, or move that file.`);
  const old = await readRows([target.path], { inputFormat: spec.format, keepRecords: true }).catch(() => {
    throw refusal(`it cannot be read as ${spec.format}`);
  });
  const file = spec.format === 'jsonl' ? jsonlFile(spec) : tableFile(old, { ...spec, format: spec.format });
  await source.makeRepeatable();
  const digests = new Map<number, string>();
  for await (const rows of source.batches()) {
    for (const row of rows) {
      const digest = digestOf(file.textOfRow(row));
      if (row.index === undefined) throw refusal(row.error ?? 'the input also has rows that are not records');
      if ((digests.get(row.index) ?? digest) !== digest) throw refusal(`two of them have the index ${row.index}`);
      digests.set(row.index, digest);
    }
  }

  const unmatched = new Set(digests.keys());
  let keepsSome = false;
  for await (const entries of old.batches()) {
    for (const entry of entries) {
      const index = file.indexOf(entry);
      if (index === undefined) throw refusal('it holds something other than answers');
      if (!digests.has(index)) {
        if (file.hasOtherQuestions(entry)) throw refusal(`it answers other questions than ${spec.questions.source}`);
        keepsSome = true;
      } else if (digests.get(index) !== digestOf(file.textOfEntry(entry))) {
        throw refusal(`its record with index ${index} is for another row`);
      }
      unmatched.delete(index);
    }
  }
  if (!keepsSome) return undefined;
  for (const index of unmatched) throw refusal(`it has no record with index ${index}`);
  return mergingWriter(old, file, new Spool(spec.spoolFolder));
}

function mergingWriter(old: InputRows, file: AnswersFile, spool: Spool): Writer<LabelRecord> {
  const places = new Map<number | undefined, Span>();
  let rewriter: Awaited<ReturnType<AnswersFile['rewriter']>> | undefined;
  return {
    async write(records) {
      for (const record of records) places.set(record.index, spool.append([record.toLine()]));
    },
    async end() {
      rewriter = await file.rewriter();
      for await (const entries of old.batches()) {
        await rewriter.write(
          entries.map((entry) => {
            const place = places.get(file.indexOf(entry));
            return [entry, place && spool.read(place)[0]];
          }),
        );
      }
      await rewriter.end();
    },
    close() {
      rewriter?.close?.();
      spool.close();
    },
  };
}

function jsonlFile({ questions: { questions }, destination }: MergeSpec): AnswersFile {
  const keys = new Set(questions.map(({ key }) => key));
  return {
    indexOf: ({ value }) => (isRecord(value) ? value.index : undefined),
    textOfEntry: (entry) => unwrapRecord(entry).json,
    textOfRow: (row) => row.json,
    hasOtherQuestions({ value }) {
      if (!isRecord(value)) return true;
      const answered = Object.keys(value.answers);
      return answered.some((key) => !keys.has(key)) || (value.error_kind === null && answered.length < keys.size);
    },
    rewriter: async () => ({
      write: (pairs) => destination.write(pairs.map(([entry, line]) => `${line ?? entry.json}\n`).join('')),
      end: async () => {},
    }),
  };
}

function tableFile(old: InputRows, spec: MergeSpec & { format: TableFormat }): AnswersFile {
  const columns = old.columns ?? [];
  const ours = recordColumns(spec.questions).map((column) => ({
    ...column,
    position: columns.indexOf(writtenName(column.name, columns) ?? ''),
  }));
  const indexColumn = writtenName('row_index', columns) ?? '';
  const hasOurColumns = ours.every(({ position }, at) => position === columns.length - ours.length + at);
  const inputColumns = columns.slice(0, hasOurColumns ? -ours.length : firstOwnColumn(columns));
  return {
    indexOf(entry) {
      const text = inertText(cellsIn(entry, [indexColumn])[0]);
      return /^\d+$/.test(text) ? Number(text) : undefined;
    },
    textOfEntry: (entry) => textOfCells(cellsIn(entry, inputColumns)),
    textOfRow: (row) => textOfCells(cellsOf(row).values()),
    hasOtherQuestions: () => !hasOurColumns,
    async rewriter() {
      const table = await openTable({ ...spec, columns, dialect: old.dialect });
      const cellsFor = ([entry, line]: readonly [Row, string | undefined]): Cell[] => {
        const cells = cellsIn(entry, columns);
        const record = line === undefined ? undefined : recordOfLine(line);
        if (record) for (const column of ours) cells[column.position] = column.cellOf(record);
        return cells;
      };
      return { ...table, write: (pairs) => table.write(pairs.map(cellsFor)) };
    },
  };
}

/** What writing and reading a table leave of a row: names and types may change, and `3.0` may become `3`. */
function textOfCells(cells: Iterable<Cell>): string {
  const texts = [...cells].map(inertText).map((text) => String(doubleOf({ digits: text }) ?? text));
  return texts.filter(Boolean).sort().join('\0');
}

/** Where the answers begin in a table that was written for other questions. */
function firstOwnColumn(columns: readonly string[]): number {
  return columns.findIndex((name, at) => /_label/.test(name) && /_probability/.test(columns[at + 1] ?? ''));
}

function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('base64').slice(0, 12);
}
