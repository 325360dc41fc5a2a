import { UsageError } from '../errors.js';
import type { Question, QuestionSet } from '../questions/question.js';
import { type Cell, textOf } from '../rows/cell.js';
import { isObject } from '../rows/exact-json.js';
import { fieldText, fieldValue } from '../rows/fields.js';
import type { RecordFields } from '../rows/record.js';
import { writtenName } from '../rows/record-columns.js';
import type { Row } from '../rows/row.js';
import { plural } from '../text.js';
import { openRows } from './answers.js';
import { isGoldField } from './excerpt.js';
import type { Report } from './figures.js';
import { unescaped } from './table-records.js';

export function goldColumnOf({ key, gold }: Question): string {
  return gold ?? `${key}_gold`;
}

/** A review table that a person has filled in. Its gold goes to the records with the same `row_index`. */
export class GoldFile {
  #used = 0;
  #strangers = 0;

  private constructor(
    private readonly path: string,
    /** With `gold` set on each question that the table has a column for. */
    readonly questions: QuestionSet,
    /** The lines that have any gold, by `row_index`. */
    readonly lines: ReadonlyMap<number, { row: Row; gold: Record<string, string> }>,
  ) {}

  static async read(path: string, set: QuestionSet, encoding: string | undefined): Promise<GoldFile> {
    const source = await openRows(path, encoding);
    const columns = source.columns ?? [];
    const indexColumn = writtenName('row_index', columns);
    const wanted = [...new Set(set.questions.map(goldColumnOf))];
    const fields = wanted.filter((field) => columns.some((column) => column.toLowerCase() === field.toLowerCase()));
    if (indexColumn === undefined || fields.length === 0) {
      throw new UsageError(
        `${path} is not a table as --review writes it: it needs row_index, and ${wanted.join(' or ')}.`,
      );
    }
    const lines = new Map<number, { row: Row; gold: Record<string, string> }>();
    for await (const rows of source.batches()) {
      for (const row of rows) {
        if (row.error !== undefined) throw new UsageError(row.error);
        const cell = (name: string): string => textOf(unescaped(fieldValue(row, name) as Cell)).trim();
        const filled = fields.map((field) => [field, cell(field)] as const).filter(([, text]) => text);
        if (filled.length === 0) continue;
        const index = cell(indexColumn);
        if (!/^\d+(\.0)?$/.test(index) || lines.has(Number(index))) {
          throw new UsageError(
            `${path} has gold for the row_index "${index}", which is repeated or not a row's number.`,
          );
        }
        lines.set(Number(index), { row, gold: Object.fromEntries(filled) });
      }
    }
    const questions = set.questions.map((question) =>
      fields.includes(goldColumnOf(question)) ? { ...question, gold: goldColumnOf(question) } : question,
    );
    return new GoldFile(path, { ...set, questions }, lines);
  }

  /** The record with the table's gold in its row. */
  applyTo(record: RecordFields): RecordFields {
    const line = this.lines.get(record.index);
    if (!line) return record;
    const row = isObject(record.row) ? record.row : { row: record.row };
    if (!this.#isSameRow(row, line.row)) {
      this.#strangers += 1;
      return record;
    }
    this.#used += 1;
    return { ...record, row: { ...row, ...line.gold } };
  }

  warnings({ rows, questions }: Report): string[] {
    const scored = Math.max(...Object.values(questions).map(({ n_gold }) => n_gold ?? 0));
    const absent = Math.max(0, this.lines.size - this.#used - this.#strangers);
    const unused = (n: number, why: string): string[] =>
      n > 0 ? [`The gold of ${plural(n, 'row')} in ${this.path} was not used: ${why}.`] : [];
    return [
      ...unused(this.#strangers, 'the answers have other text at that row_index'),
      ...unused(absent, 'the answers have no such row_index'),
      ...(scored > 0 && scored <= this.#used && this.#used < rows
        ? ['Only reviewed rows have gold. If they are the least sure ones, accuracy over all rows is likely higher.']
        : []),
    ];
  }

  // By letters alone, because a spreadsheet rewrites numbers, dates and line ends, and cuts long text.
  #isSameRow(row: Record<string, unknown>, line: Row): boolean {
    const letters = (value: unknown): string =>
      fieldText(value)
        .replace(/\P{L}+/gu, '')
        .toLowerCase()
        .slice(0, 2000);
    return Object.entries(row).every(([name, value]) => {
      const [ours, theirs] = [letters(value), fieldValue(line, name)];
      return ours.length < 4 || theirs === undefined || isGoldField(name, this.questions) || ours === letters(theirs);
    });
  }
}
