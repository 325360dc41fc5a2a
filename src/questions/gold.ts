import { fieldText, fieldValue } from '../rows/fields.js';
import type { Row } from '../rows/row.js';
import { labelsOf, type Question } from './question.js';

/** A label's position in `labelsOf(question)`, the text of a value that fits no label, or undefined for an empty one. */
export type Gold = number | { readonly unknown: string } | undefined;

const SPELLINGS = 2000;
const YES = new Set(['true', 'yes', 'y', 't', '1', '1.0']);
const NO = new Set(['false', 'no', 'n', 'f', '0', '0.0']);

/** Reads a question's true label from a row, as people type it. */
export function goldReader(question: Question): (row: Row) => Gold {
  const { gold, goldMap } = question;
  const find = labelFinder(question);
  const read = (value: unknown): Gold => {
    const text = fieldText(value).trim();
    if (!text) return undefined;
    return find(goldMap.get(text.toLowerCase()) ?? text) ?? { unknown: text };
  };
  // A column has few spellings, and matching one against every label is slow.
  const known = new Map<unknown, number>();
  return (row) => {
    const value = gold === undefined ? undefined : fieldValue(row, gold);
    const position = known.get(value);
    if (position !== undefined) return position;
    const found = read(value);
    if (typeof found === 'number' && typeof value !== 'object' && known.size < SPELLINGS) known.set(value, found);
    return found;
  };
}

/** Finds a label's position from its text in any case, a word for yes or no, or a level's number from 0. */
export function labelFinder(question: Pick<Question, 'kind' | 'options'>): (text: string) => number | undefined {
  const labels = labelsOf(question);
  const exact = new Map(labels.map((label, position) => [label, position]));
  const only = (fits: (label: string) => boolean): number | undefined =>
    labels.filter(fits).length === 1 ? labels.findIndex(fits) : undefined;
  const hasNumbersAsLabels = labels.some((label) => Number.isFinite(Number(label)));
  return (text) => {
    if (exact.has(text)) return exact.get(text);
    const yes = yesOrNo(text);
    if (question.kind === 'noul') return yes === undefined ? undefined : Number(!yes);
    const number = Number(text);
    const isLevelNumber = question.kind === 'score' && !hasNumbersAsLabels && labels[number] !== undefined;
    return (
      only((label) => fold(label) === fold(text)) ??
      only((label) => Number(label) === number) ??
      (isLevelNumber ? number : only((label) => yes !== undefined && yesOrNo(label) === yes))
    );
  };
}

export function yesOrNo(text: string): boolean | undefined {
  const word = text.trim().toLowerCase();
  return YES.has(word) ? true : NO.has(word) ? false : undefined;
}

function fold(text: string): string {
  return text
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, ' ');
}
