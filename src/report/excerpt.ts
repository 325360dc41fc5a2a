import { isWithin } from '../questions/build.js';
import type { Question, QuestionSet } from '../questions/question.js';
import { isObject } from '../rows/exact-json.js';
import { fieldValue } from '../rows/fields.js';
import { Row } from '../rows/row.js';

const FIELD_LENGTH = 500;
const FIELDS = 12;

/** The start of each field that a question looks at, as text for a person. */
export function excerpt(row: unknown, question: Question, { stateFields, questions }: QuestionSet): string {
  if (!isObject(row)) return textOf(row);
  const isGold = (name: string): boolean => questions.some(({ gold }) => gold !== undefined && isWithin(name, gold));
  const names = question.fields ?? stateFields ?? Object.keys(row).filter((name) => !isGold(name));
  const lineOf = (name: string): string =>
    `${names.length > 1 ? `${name}: ` : ''}${textOf(fieldValue(Row.of(row), name))}`;
  return names.slice(0, FIELDS).map(lineOf).join('\n');
}

/** At most `length` characters, the last an ellipsis where some were cut. */
export function clip(text: string, length: number): string {
  const characters = Array.from(text.slice(0, 2 * length + 2));
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : text;
}

function textOf(value: unknown): string {
  return clip(typeof value === 'string' ? value : (JSON.stringify(value) ?? ''), FIELD_LENGTH);
}
