import type { Question, QuestionSet } from '../questions/question.js';
import type { Cell } from './cell.js';
import type { RecordFields } from './record.js';
import type { ColumnType } from './table.js';

const CLASH_SUFFIX = '_classifyq';

/** One of the columns that classifyq adds to a table. */
export interface RecordColumn {
  /** Before any suffix. */
  readonly name: string;
  readonly type: ColumnType;
  cellOf(record: RecordFields): Cell;
}

export function recordColumns({ questions }: QuestionSet): RecordColumn[] {
  return [
    ...questions.flatMap(answerColumns),
    { name: 'row_index', type: 'integer', cellOf: ({ index }) => index },
    { name: 'model', type: 'string', cellOf: ({ model }) => model },
    { name: 'error_kind', type: 'string', cellOf: ({ error_kind }) => error_kind },
    { name: 'error_message', type: 'string', cellOf: errorMessageOf },
  ];
}

/** The name that one of our columns takes beside the input's. Case does not count, as in most tools that read tables. */
export function freeName(name: string, inputColumns: readonly string[]): string {
  const isTaken = inputColumns.some((column) => column.toLowerCase() === name.toLowerCase());
  return isTaken ? freeName(name + CLASH_SUFFIX, inputColumns) : name;
}

/** The name that one of our columns has in a table that we wrote, or undefined. */
export function writtenName(name: string, columns: readonly string[]): string | undefined {
  return columns.findLast(
    (column) => column.startsWith(name) && !column.slice(name.length).replaceAll(CLASH_SUFFIX, ''),
  );
}

/** An unreadable row fits no columns, so its text goes with the message. */
export function unreadableText(message: string | null, rawText: unknown): string {
  return `${message} Its text: ${String(rawText)}`;
}

function answerColumns({ key, kind, passingLabels, jury }: Question): RecordColumn[] {
  const column = (field: 'label' | 'probability' | 'value' | 'pass' | 'skipped', type: ColumnType): RecordColumn => ({
    name: `${key}_${field}`,
    type,
    cellOf: ({ answers }) => answers[key]?.[field],
  });
  // For a yes/no, the label and its probability say both already. A jury has no probability.
  const hasPass = kind === 'score' || passingLabels !== undefined;
  const hasValue =
    hasPass || kind === 'pairwise' || (kind === 'noul' && (jury.judges.length > 0 || jury.repetitions > 1));
  return [
    column('label', kind === 'noul' ? 'boolean' : 'string'),
    column('probability', 'double'),
    ...(hasValue ? [column('value', 'double')] : []),
    ...(hasPass ? [column('pass', 'boolean')] : []),
    column('skipped', 'string'),
  ];
}

function errorMessageOf({ error_kind, error_message, row }: RecordFields): Cell {
  return error_kind === 'input' ? unreadableText(error_message, row) : error_message;
}
