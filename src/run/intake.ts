import { messageOf, UsageError } from '../errors.js';
import { pathTo } from '../rows/fields.js';
import { peek } from '../rows/input/peek.js';
import { LabelRecord } from '../rows/record.js';
import { Row, RowSource } from '../rows/row.js';
import { checkFields, neededFields, type Selection } from './state.js';

/** JSON values, records of an earlier run, or what `readRows` gives. */
export type Rows = RowSource | Iterable<unknown> | AsyncIterable<unknown>;

export interface Intake {
  readonly firstRows: readonly Row[];
  /** Every row, the first ones included. */
  readonly batches: AsyncIterable<Row[]>;
}

const BATCH_ROWS = 512;
const MOST_ROWS_SEARCHED = 1000;

export function toSource(rows: Rows): RowSource {
  if (rows instanceof RowSource) return rows;
  if (typeof rows !== 'object' || rows === null || !(Symbol.iterator in rows || Symbol.asyncIterator in rows)) {
    throw new UsageError('The rows must be an array or another iterable. For a file, pass await readRows([path]).');
  }
  return {
    columns: undefined,
    expectedRows: Array.isArray(rows) ? rows.length : undefined,
    batches: () => batchesOf(rows),
  };
}

/** Reads no further than it takes to find every needed field, and refuses one that the first rows lack. */
export async function takeIn(
  input: AsyncIterator<Row[]>,
  selections: readonly Selection[],
  hasHeader: boolean,
  required: readonly string[] = [],
): Promise<Intake> {
  let missing = neededFields(selections, required);
  let searched = 0;
  const { head, all } = await peek({ [Symbol.asyncIterator]: () => input }, (batches) => {
    const rows = batches.at(-1)?.filter(({ error }) => error === undefined) ?? [];
    missing = missing.filter((name) => !rows.some(({ value }) => pathTo(value, name)));
    searched += batches.at(-1)?.length ?? 0;
    return searched >= MOST_ROWS_SEARCHED || (searched > 0 && missing.length === 0) || (rows.length > 0 && hasHeader);
  });
  const firstRows = head.flat();
  checkFields(selections, firstRows, required);
  return { firstRows, batches: all };
}

async function* batchesOf(values: Iterable<unknown> | AsyncIterable<unknown>): AsyncGenerator<Row[]> {
  if (Symbol.asyncIterator in values) {
    for await (const value of values) yield [toRow(value)];
    return;
  }
  let batch: Row[] = [];
  for (const value of values) {
    if (batch.push(toRow(value)) < BATCH_ROWS) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

function toRow(value: unknown): Row {
  if (value instanceof LabelRecord) return Object.assign(value.source, { index: value.index });
  try {
    const row = Row.of(value);
    if (typeof row.json === 'string') return row;
    return Row.unreadable(typeof value, `A row must be a JSON value, not ${typeof value}.`);
  } catch (error) {
    return Row.unreadable('', `The row is not a JSON value: ${messageOf(error).split('\n')[0]}.`);
  }
}
