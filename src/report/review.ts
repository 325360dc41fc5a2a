import { statSync } from 'node:fs';
import { messageOf, UsageError } from '../errors.js';
import type { QuestionSet } from '../questions/question.js';
import { type Cell, textOf } from '../rows/cell.js';
import { fieldText, fieldValue } from '../rows/fields.js';
import type { RecordFields } from '../rows/record.js';
import { freeName, recordColumns } from '../rows/record-columns.js';
import { Row } from '../rows/row.js';
import { tableFormatOf, writeTable } from '../rows/table.js';
import type { Answer } from '../verdicts/answer.js';
import { GoldFile, goldColumnOf } from './gold-file.js';
import { Lowest } from './tallies/lowest.js';

interface Doubt {
  readonly record: RecordFields;
  readonly cells: Map<string, Cell>;
}

/** Collects the least sure rows, and writes them as a table with a column for each question's gold. */
export class Review {
  readonly #doubts: Lowest<Doubt>;

  constructor(
    private readonly path: string,
    private readonly set: QuestionSet,
    rows = 1000,
  ) {
    tableFormatOf(path);
    if (!Number.isInteger(rows) || rows < 1) throw new UsageError('--review-rows must be a whole number above 0.');
    this.#doubts = new Lowest(rows);
  }

  add(record: RecordFields, cells: () => Map<string, Cell>): void {
    const least = Math.min(...this.set.questions.map(({ key }) => surenessOf(record.answers[key])));
    this.#doubts.offer(least, () => ({ record, cells: cells() }));
  }

  async write(encoding: string | undefined): Promise<void> {
    const doubts = this.#doubts.items();
    await this.#refuseToLoseGold(doubts, encoding);
    const gold = [...new Set(this.set.questions.map(goldColumnOf))];
    const isGold = (name: string): boolean => gold.some((field) => field.toLowerCase() === name.toLowerCase());
    const given = [...new Set(doubts.flatMap(({ cells }) => [...cells.keys()]))].filter((name) => !isGold(name));
    const ours = recordColumns(this.set);
    const columns = [...given, ...gold, ...ours.map(({ name }) => freeName(name, [...given, ...gold]))];
    const lines = doubts.map(({ record, cells }) => [
      ...given.map((name) => cells.get(name)),
      ...gold.map((field) => goldIn(record, field)),
      ...ours.map((column) => column.cellOf(record)),
    ]);
    await writeTable(this.path, columns, lines);
  }

  /** Running the same command again must not wipe out what a person has typed since. */
  async #refuseToLoseGold(doubts: readonly Doubt[], encoding: string | undefined): Promise<void> {
    if (!statSync(this.path, { throwIfNoEntry: false })?.size) return;
    const old = await GoldFile.read(this.path, this.set, encoding).catch((error: unknown) => {
      throw new UsageError(`${this.path} exists and may hold gold, so give --review another name. ${messageOf(error)}`);
    });
    const records = new Map(doubts.map(({ record }) => [record.index, record]));
    for (const [index, { gold }] of old.lines) {
      const record = records.get(index);
      const isKept = ([field, text]: [string, string]): boolean =>
        record !== undefined && textOf(goldIn(record, field)).trim() === text;
      if (Object.entries(gold).every(isKept)) continue;
      throw new UsageError(
        `${this.path} has gold that a new review would lose. Read it with --gold ${this.path}, and give --review another name.`,
      );
    }
  }
}

function goldIn({ row }: RecordFields, field: string): Cell {
  return fieldText(fieldValue(Row.of(row), field)) || undefined;
}

/** Infinite where there is no answer to doubt. */
function surenessOf(answer: Answer | undefined): number {
  if (answer?.skipped === 'inconclusive') return 0;
  if (!answer || answer.skipped) return Number.POSITIVE_INFINITY;
  return (
    answer.probability ?? answer.agreement ?? 1 - spreadOf(answer.votes?.flatMap(({ value }) => value ?? []) ?? [])
  );
}

function spreadOf(values: readonly number[]): number {
  return values.length === 0 ? 0 : Math.max(...values) - Math.min(...values);
}
