import { labelsOf, type Question } from '../../questions/question.js';
import { grouped } from '../../text.js';
import type { Change, QuestionFigures } from '../figures.js';
import { ratio } from '../metrics/arithmetic.js';
import { decimal, share } from './numbers.js';
import { readingOf } from './outline.js';

/** A table as text, for every view to draw in its own way. */
export interface Table {
  readonly title: string;
  readonly columns: readonly string[];
  readonly rows: readonly (readonly string[])[];
  /** The columns that hold words. The others hold numbers. */
  readonly words: readonly number[];
  /** The number of rows there would be in all. */
  readonly total?: number;
  /** For each row, a share from 0 to 1 that may be drawn. */
  readonly bars?: readonly number[];
}

/** The rows of a table that a screen shows at once. */
export const FEW = 12;

/** The tables of a view that has no charts, each cut to what a screen holds. */
export function tablesOf(figures: QuestionFigures, question: Question): Table[] {
  const labels = labelsOf(question);
  const fitsAcross = labels.length <= 6 && labels.join('').length <= 60;
  return [
    labelTable(figures, labels),
    fitsAcross ? confusionTable(figures, labels) : confusedTable(figures),
    thresholdTable(figures),
    judgeTable(figures),
    changeTable(figures),
    flippedTable(figures),
  ]
    .filter(({ rows }) => rows.length > 0)
    .map((table) => ({ total: table.rows.length, ...table, rows: table.rows.slice(0, FEW) }));
}

/** A few labels keep their order. Of many, the commonest come first and the unused are left out. */
export function labelTable({ n, counts, n_gold, labels: scores }: QuestionFigures, labels: readonly string[]): Table {
  const answers = (label: string): number => counts[label] ?? 0;
  const shown =
    labels.length <= FEW
      ? labels
      : labels.filter((label) => answers(label) || scores?.[label]?.support).sort((a, b) => answers(b) - answers(a));
  const rowOf = (label: string): string[] => {
    const score = n_gold ? scores?.[label] : undefined;
    const scored = score ? [grouped(score.support), ...[score.precision, score.recall, score.f1].map(decimal)] : [];
    return [label, grouped(answers(label)), share(ratio(answers(label), n)), ...scored];
  };
  const most = Math.max(...labels.map(answers));
  return {
    title: 'Labels',
    columns: ['label', 'answers', 'share', ...(n_gold ? ['gold', 'precision', 'recall', 'F1'] : [])],
    rows: n === 0 ? [] : shown.map(rowOf),
    words: [0],
    bars: shown.map((label) => answers(label) / most),
  };
}

export function confusedTable({ confusion = {} }: QuestionFigures): Table {
  const rows = Object.entries(confusion)
    .flatMap(([gold, row]) => Object.entries(row).map(([label, n]) => ({ gold, label, n })))
    .filter(({ gold, label, n }) => n > 0 && gold !== label)
    .sort((a, b) => b.n - a.n)
    .map(({ gold, label, n }) => [gold, label, grouped(n)]);
  return { title: 'Most confused', columns: ['gold', 'answer', 'rows'], rows, words: [0, 1] };
}

export function thresholdTable({ thresholds }: QuestionFigures): Table {
  const hasGold = thresholds.some(({ errors }) => errors !== null);
  const useful = thresholds.filter(({ coverage }, at) => coverage !== 0 && thresholds[at + 1]?.coverage !== 1);
  return {
    title: 'Cut-offs',
    columns: ['probability ≥', 'rows', 'coverage', ...(hasGold ? ['accuracy', 'errors'] : [])],
    rows: useful.map(({ threshold, n, coverage, accuracy, errors }) => [
      threshold.toFixed(2),
      grouped(n),
      share(coverage),
      ...(hasGold ? [share(accuracy), grouped(errors ?? 0)] : []),
    ]),
    words: [],
  };
}

export function judgeTable({ judges = [], n_gold, kind }: QuestionFigures): Table {
  const isPair = kind === 'pairwise';
  return {
    title: 'Judges',
    columns: [
      'judge',
      'votes',
      'abstained',
      'failed',
      ...(n_gold ? ['accuracy'] : []),
      ...(isPair ? ['position bias'] : []),
    ],
    rows: judges.map((judge) => [
      judge.model,
      ...[judge.decisive, judge.abstained, judge.failed].map(grouped),
      ...(n_gold ? [share(judge.accuracy)] : []),
      ...(isPair ? [share(judge.position_bias)] : []),
    ]),
    words: [0],
  };
}

export function changeTable({ baseline }: QuestionFigures): Table {
  const rowOf = (name: string, change: Change | undefined, format: typeof share): string[][] => {
    if (!change || change.change === null || change.p_value === null) return [];
    const signed = `${change.change < 0 ? '-' : '+'}${format(Math.abs(change.change))}`;
    const p = change.p_value < 0.001 ? '<0.001' : decimal(change.p_value);
    return [[name, format(change.before), format(change.after), signed, p, readingOf(change)]];
  };
  return {
    title: 'Against the baseline',
    columns: ['figure', 'before', 'after', 'change', 'p', 'reading'],
    rows: [
      ...rowOf('accuracy', baseline?.accuracy, share),
      ...rowOf('pass rate', baseline?.pass_rate, share),
      ...rowOf('mean', baseline?.mean, decimal),
    ],
    words: [0, 5],
  };
}

export function flippedTable({ baseline, n_gold }: QuestionFigures): Table {
  const columns = ['row', 'before', 'after', ...(n_gold ? ['gold'] : []), 'text'];
  return {
    title: 'Rows that flipped',
    columns,
    rows: (baseline?.flipped_rows ?? []).map(({ index, from, to, gold, text }) => [
      String(index),
      from,
      to,
      ...(n_gold ? [gold ?? ''] : []),
      text,
    ]),
    words: [1, 2, 3, 4],
    total: baseline?.flipped ?? 0,
  };
}

function confusionTable({ confusion, n_gold }: QuestionFigures, labels: readonly string[]): Table {
  const rows = labels.map((gold) => [gold, ...labels.map((label) => grouped(confusion?.[gold]?.[label] ?? 0))]);
  return { title: 'Confusion', columns: ['gold ↓  answer →', ...labels], rows: n_gold ? rows : [], words: [0] };
}
