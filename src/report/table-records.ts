import { UsageError } from '../errors.js';
import { yesOrNo } from '../questions/gold.js';
import type { Question, QuestionSet } from '../questions/question.js';
import { type Cell, cellsOf, inertText, textOf } from '../rows/cell.js';
import type { RecordFields } from '../rows/record.js';
import { recordColumns, writtenName } from '../rows/record-columns.js';
import type { Row } from '../rows/row.js';
import { type ErrorKind, UNKNOWN_USAGE } from '../run/model.js';
import type { Answer, SkipReason } from '../verdicts/answer.js';
import type { Report } from './figures.js';

type Cells = Record<string, Cell>;

/** Turns the lines of a table that `label` wrote back into records, as far as they go. */
export class TableRecords {
  /** From the name of each of our columns to its name in this table. */
  readonly #ours = new Map<string, string>();
  readonly #inputColumns: readonly string[];
  /** Columns whose JSON text holds a gold field. */
  readonly #nested: readonly string[];

  constructor(
    columns: readonly string[],
    private readonly set: QuestionSet,
    name: string,
  ) {
    for (const column of recordColumns(set)) {
      const written = writtenName(column.name, columns);
      if (written !== undefined) this.#ours.set(column.name, written);
    }
    const absent = set.questions.find(({ key }) => !this.#ours.has(`${key}_label`));
    if (absent) {
      throw new UsageError(
        `${name} has no column "${absent.key}_label". Give what label wrote, and the question file that it was given.`,
      );
    }
    const ours = new Set(this.#ours.values());
    this.#inputColumns = columns.filter((column) => !ours.has(column));
    this.#nested = this.#inputColumns.filter((column) =>
      set.questions.some(({ gold }) => gold?.toLowerCase().startsWith(`${column.toLowerCase()}.`)),
    );
  }

  recordOf(line: Row, position: number): RecordFields {
    const cells = line.value as Cells;
    const row = Object.fromEntries<unknown>(this.#inputColumns.map((column) => [column, unescaped(cells[column])]));
    for (const column of this.#nested) row[column] = parsed(row[column]);
    const answers: Record<string, Answer> = {};
    for (const question of this.set.questions) {
      const answer = this.#answerOf(cells, question);
      if (answer) answers[question.key] = answer;
    }
    return {
      index: this.#number(cells, 'row_index') ?? position,
      row,
      answers,
      model: this.#text(cells, 'model'),
      usage: UNKNOWN_USAGE,
      cached: false,
      error_kind: this.#text(cells, 'error_kind') as ErrorKind | null,
      error_message: this.#text(cells, 'error_message'),
    };
  }

  inputCells(line: Row): Map<string, Cell> {
    const cells = cellsOf(line);
    return new Map(this.#inputColumns.map((column) => [column, unescaped(cells.get(column))]));
  }

  #answerOf(cells: Cells, { key, kind, goodAnswer }: Question): Answer | undefined {
    const label = this.#text(cells, `${key}_label`);
    const skipped = this.#text(cells, `${key}_skipped`) as SkipReason | null;
    if (label === null && skipped === null) return undefined;
    const probability = this.#number(cells, `${key}_probability`);
    let value = this.#number(cells, `${key}_value`);
    let pass = yesOrNo(this.#text(cells, `${key}_pass`) ?? '') ?? null;
    if (kind === 'noul' && label !== null) {
      pass = yesOrNo(label) === goodAnswer;
      value ??= pass ? (probability ?? 1) : 1 - (probability ?? 1);
    }
    const answer: Answer = { type: kind, label, probability, value, pass, confidence: null, reason: '' };
    if (skipped !== null) answer.skipped = skipped;
    return answer;
  }

  #text(cells: Cells, name: string): string | null {
    const column = this.#ours.get(name);
    return (column !== undefined && textOf(unescaped(cells[column]))) || null;
  }

  #number(cells: Cells, name: string): number | null {
    const text = this.#text(cells, name);
    if (text === null) return null;
    // Some spreadsheets save a decimal comma.
    const number = Number(text.replace(',', '.'));
    if (Number.isFinite(number)) return number;
    throw new UsageError(`The column "${this.#ours.get(name)}" has ${JSON.stringify(text)}, which is not a number.`);
  }
}

/** Blanks the figures that a table cannot give, and names them. */
export function markAsTable(report: Report, { questions }: QuestionSet): void {
  for (const figures of Object.values(report.questions))
    Object.assign(figures, { long_input: null, without_long: null });
  const hasVotes = questions.some(({ kind, jury }) => kind === 'pairwise' || jury.judges.length > 0);
  const hasBrier = questions.some(({ kind, gold }) => kind !== 'noul' && gold !== undefined);
  const lacking = [
    'cost',
    'the figures without long inputs',
    ...(hasBrier ? ['the Brier score of a choice or a score'] : []),
    ...(hasVotes ? ['agreement, judges and position bias'] : []),
  ];
  report.warnings.push(`The answers are a table. These need the JSONL: ${lacking.join('; ')}.`);
}

/** Without the apostrophe that kept a spreadsheet from running it. */
export function unescaped(cell: Cell): Cell {
  return typeof cell === 'string' && cell[0] === "'" && inertText(cell.slice(1)) === cell ? cell.slice(1) : cell;
}

function parsed(cell: unknown): unknown {
  try {
    return JSON.parse(String(cell));
  } catch {
    return cell;
  }
}
