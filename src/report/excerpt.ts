import { isWithin } from '../questions/build.js';
import type { Question, QuestionSet } from '../questions/question.js';
import { isObject } from '../rows/exact-json.js';
import { fieldText, fieldValue } from '../rows/fields.js';
import { Row } from '../rows/row.js';

const FIELD_LENGTH = 500;
const FIELDS = 12;

/** The start of each field that a question looks at, as text for a person. */
export function excerpt(row: unknown, question: Question, set: QuestionSet): string {
  if (!isObject(row)) return clip(fieldText(row), FIELD_LENGTH);
  const names = question.fields ?? set.stateFields ?? Object.keys(row).filter((name) => !isGoldField(name, set));
  const lineOf = (name: string): string =>
    `${names.length > 1 ? `${name}: ` : ''}${clip(fieldText(fieldValue(Row.of(row), name)), FIELD_LENGTH)}`;
  return names.slice(0, FIELDS).map(lineOf).join('\n');
}

export function isGoldField(name: string, { questions }: QuestionSet): boolean {
  return questions.some(({ gold }) => gold !== undefined && isWithin(name, gold));
}

/** At most `length` characters, the last an ellipsis where some were cut. */
export function clip(text: string, length: number): string {
  const characters = Array.from(text.slice(0, 2 * length + 2));
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : text;
}
