import { denoise, ratio, sum, total } from './arithmetic.js';

/** Counts, by the true label's position and then by the answer's. */
export type Confusion = readonly (readonly number[])[];

export interface LabelFigures {
  /** Rows whose gold is this label. */
  support: number;
  precision: number | null;
  recall: number | null;
  f1: number | null;
}

export function labelFigures(confusion: Confusion): LabelFigures[] {
  const answered = columnTotals(confusion);
  return confusion.map((row, at) => {
    const [right, support, given] = [row[at] ?? 0, total(row), answered[at] ?? 0];
    return {
      support,
      precision: ratio(right, given),
      recall: ratio(right, support),
      f1: ratio(2 * right, support + given),
    };
  });
}

/** The mean F1 of the labels that occur, as gold or as an answer. */
export function macroF1(confusion: Confusion): number | null {
  const scores = labelFigures(confusion).flatMap(({ f1 }) => f1 ?? []);
  return ratio(total(scores), scores.length);
}

/** The sum over all rows of some amount that depends on the two labels. */
export function sumOver(confusion: Confusion, amountOf: (gold: number, answer: number) => number): number {
  return sum(confusion, (row, gold) => sum(row, (n, answer) => n * amountOf(gold, answer)));
}

/** Cohen's kappa. Null when only one label occurs. */
export function kappa(
  confusion: Confusion,
  distance = (gold: number, answer: number): number => Number(gold !== answer),
): number | null {
  const answered = columnTotals(confusion);
  const byChance = confusion.map(total).map((support) => answered.map((given) => support * given));
  const expected = sumOver(byChance, distance);
  return expected === 0 ? null : denoise(1 - (sumOver(confusion, distance) * total(answered)) / expected);
}

/** Spearman's correlation between the row and the column of a table of counts, both in rising order. */
export function rankCorrelation(table: Confusion): number | null {
  const [rowRanks, columnRanks] = [centredRanks(table.map(total)), centredRanks(columnTotals(table))];
  const product = (rowPower: number, columnPower: number): number =>
    sumOver(table, (row, column) => (rowRanks[row] ?? 0) ** rowPower * (columnRanks[column] ?? 0) ** columnPower);
  return ratio(product(1, 1), Math.sqrt(product(2, 0) * product(0, 2)));
}

function columnTotals(table: Confusion): number[] {
  return (table[0] ?? []).map((_, column) => sum(table, (row) => row[column] ?? 0));
}

function centredRanks(counts: readonly number[]): number[] {
  let below = -total(counts) / 2;
  return counts.map((n) => {
    below += n;
    return below - n / 2;
  });
}
