import type { Question, QuestionSet } from '../questions/question.js';
import { isObject } from '../rows/exact-json.js';
import type { Report } from './figures.js';

/** A number in a report that a gate can name. */
export interface Figure {
  /** Undefined for a figure of the whole run. */
  readonly key: string | undefined;
  /** From the question's figures, or from the report. */
  readonly path: readonly string[];
  readonly range: readonly [least: number, most: number];
}

const ANY = Number.POSITIVE_INFINITY;
const SIGNED = new Set(['kappa', 'weighted_kappa', 'alpha', 'rank_correlation', 'change']);
const NEEDS_PASSING = new Set(['mean', 'pass_rate', 'pass_rate_interval']);

/** Every figure by its dotted name. They are read off a report of no rows, where a count is 0 and the rest null. */
export function figuresOf(blank: Report, { questions }: QuestionSet): Map<string, Figure> {
  const { questions: _, ...run } = blank;
  const figures = [
    ...leaves(run).map(([path]): Figure => ({ key: undefined, path, range: [0, ANY] })),
    ...questions.flatMap((question) =>
      leaves(blank.questions[question.key]).map(([path, value]) => ({
        key: question.key,
        path,
        range: rangeOf(path, value, question),
      })),
    ),
  ];
  return new Map(figures.map((figure) => [[figure.key ?? [], figure.path].flat().join('.'), figure]));
}

export function figureIn({ key, path }: Figure, report: Report): number | null {
  const start: unknown = key === undefined ? report : report.questions[key];
  const value = path.reduce((parent, name) => (isObject(parent) ? parent[name] : undefined), start);
  return typeof value === 'number' ? value : null;
}

/** Whether the figure is always null, because the question does not say which labels pass. */
export function lacksPassingLabels({ path }: Figure, { kind, passingLabels }: Question): boolean {
  const [name = ''] = path.filter((part) => !['baseline', 'without_long', 'with_long'].includes(part));
  return NEEDS_PASSING.has(name) && (kind === 'choice' || kind === 'pairwise') && !passingLabels;
}

function leaves(value: unknown, path: readonly string[] = []): [readonly string[], number | null][] {
  if (value === null || typeof value === 'number') return [[path, value]];
  return isObject(value) ? Object.entries(value).flatMap(([name, child]) => leaves(child, [...path, name])) : [];
}

function rangeOf(path: readonly string[], blank: number | null, question: Question): Figure['range'] {
  const name = path.at(-1) ?? '';
  if (blank !== null) return [0, ANY];
  if (name === 'mean_error') return [0, question.options.length - 1];
  if (name === 'brier') return [0, question.kind === 'noul' ? 1 : 2];
  return [SIGNED.has(name) ? -1 : 0, 1];
}
