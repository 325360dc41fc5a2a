import { distance } from 'fastest-levenshtein';
import { UsageError } from '../errors.js';
import { goldAmong, isWithin } from '../questions/build.js';
import type { Question, QuestionSet } from '../questions/question.js';
import { PAIR_NAMES } from '../questions/wire.js';
import { isObject } from '../rows/exact-json.js';
import { fieldJson, fieldNames, omitPath, pathTo } from '../rows/fields.js';
import type { Row } from '../rows/row.js';
import { didYouMean } from '../text.js';

/** What a question sees of a row. */
export interface Selection {
  /** Each field, with the JSON key under which it is sent. Undefined for the whole row. */
  readonly fields: readonly { readonly name: string; readonly sentAs: string }[] | undefined;
  /** The gold fields, which are never sent. */
  readonly hidden: readonly string[];
  /** Placeholders chose the fields, so their order may change with other questions, and must not decide what is cached. */
  readonly isOrderFree: boolean;
  /** For that case: the same fields by name, unless they already are. */
  readonly sorted?: Selection | undefined;
}

export interface SelectionOptions {
  readonly stateFields?: readonly string[] | undefined;
  /** Exchanges a pair's two fields. */
  readonly swapped?: boolean;
}

const EMPTY_JSON = /^(?:null|\[\]|\{\}|"(?:\s|\\[nrt])*")$/;

export function selectionOf(set: QuestionSet, question: Question, options: SelectionOptions = {}): Selection {
  const { stateFields, swapped } = options;
  const { pair } = question;
  const gold = goldAmong(stateFields ?? [], set.questions);
  if (gold) throw new UsageError(`--state-fields names "${gold}", which is a gold field and is never sent.`);
  const outside = stateFields && question.fields?.find((name) => !stateFields.some((field) => isWithin(name, field)));
  if (outside) {
    throw new UsageError(
      `${set.source}:${question.lineOf()}: ${question.key} names "${outside}", which is outside --state-fields. Add it there.`,
    );
  }
  const isInPair = (name: string): boolean => name === pair?.a || name === pair?.b;
  const names = (question.fields ?? stateFields ?? set.stateFields)?.filter((name) => !isInPair(name));
  const fields = names?.map((name) => ({ name, sentAs: JSON.stringify(name) }));
  if (pair) {
    fields?.push(
      { name: swapped ? pair.b : pair.a, sentAs: JSON.stringify(PAIR_NAMES.a) },
      { name: swapped ? pair.a : pair.b, sentAs: JSON.stringify(PAIR_NAMES.b) },
    );
  }
  const hidden = [...new Set(set.questions.flatMap((each) => each.gold ?? []))];
  const isOrderFree = question.fields !== undefined && !question.hasOwnFields;
  const byName = isOrderFree ? fields?.toSorted((a, b) => (a.sentAs < b.sentAs ? -1 : 1)) : undefined;
  const isUnsorted = byName?.some((field, at) => field !== fields?.[at]);
  return { fields, hidden, isOrderFree, sorted: isUnsorted ? { fields: byName, hidden, isOrderFree } : undefined };
}

/** The JSON text that is sent for a row, or undefined when all that is selected is empty. */
export function stateOf(row: Row, { fields, hidden }: Selection): string | undefined {
  const hiddenPaths = hidden.map((name) => pathTo(row.value, name)).filter((path) => path !== undefined);
  if (!fields) return wholeRow(row, hiddenPaths);
  let members = '';
  let isEmpty = true;
  for (const { name, sentAs } of fields) {
    let json = fieldJson(row, name);
    if (json === undefined) continue;
    if (json[0] === '{' || json[0] === '[') {
      const own = pathTo(row.value, name) ?? [];
      const inside = hiddenPaths.filter((path) => path.length > own.length && own.every((key, at) => key === path[at]));
      json = inside.map((path) => path.slice(own.length)).reduce(omitPath, json);
    }
    isEmpty &&= EMPTY_JSON.test(json);
    members += `${members && ','}${sentAs}:${json}`;
  }
  return isEmpty ? undefined : `{${members}}`;
}

/** The names of the selected fields, and then of those that are `required` though not sent. */
export function neededFields(selections: readonly Selection[], required: readonly string[]): string[] {
  return [...new Set([...selections.flatMap(({ fields = [] }) => fields.map(({ name }) => name)), ...required])];
}

/** Refuses needed fields that none of the first rows has, and a gold field that is spelt another way in them. */
export function checkFields(
  selections: readonly Selection[],
  firstRows: readonly Row[],
  required: readonly string[],
): void {
  const rows = firstRows.filter((row) => row.error === undefined);
  const missing = neededFields(selections, required).filter((name) => !rows.some((row) => pathTo(row.value, name)));
  const hidden = selections.find(({ fields }) => !fields)?.hidden ?? [];
  const absentGold = hidden.filter((name) => !rows.some((row) => pathTo(row.value, name)));
  if (rows.length === 0 || missing.length + absentGold.length === 0) return;
  const known = [...new Set(rows.flatMap((row) => fieldNames(row.value)))];
  for (const gold of absentGold) {
    const meant = known.find((name) => !hidden.includes(name) && isSlipOf(bare(gold), bare(name)));
    if (meant)
      throw new UsageError(
        `The input has no gold field "${gold}", and its "${meant}" would be sent. Correct gold, or set state_fields.`,
      );
  }
  if (missing.length === 0) return;
  const lines = missing.map((name) => `The input has no field "${name}".${didYouMean(name, known)}`);
  const offer =
    known.length > 0
      ? `Its fields are ${known.slice(0, 40).join(', ')}${known.length > 40 ? ', …' : '.'}`
      : 'Its rows are not objects. Give rows with named fields, or select none.';
  throw new UsageError([...lines, offer].join('\n'));
}

/** The same, or but for one letter or the order of letters. Any looser, and `intent` would be taken for `content`. */
function isSlipOf(typed: string, name: string): boolean {
  const letters = (text: string): string => text.split('').sort().join('');
  return typed === name || (name.length > 4 && (distance(typed, name) === 1 || letters(typed) === letters(name)));
}

function bare(name: string): string {
  return name.toLowerCase().replace(/[\s._-]+|s$/g, '');
}

function wholeRow(row: Row, hiddenPaths: readonly string[][]): string | undefined {
  const { value } = row;
  if (typeof value === 'number' || typeof value === 'boolean') return `"${row.json}"`;
  if (!isObject(value)) return EMPTY_JSON.test(row.json) ? undefined : hiddenPaths.reduce(omitPath, row.json);
  if (hiddenPaths.length === 0) return Object.values(value).every(isBlank) ? undefined : row.json;
  const json =
    row.isPlain && hiddenPaths.every((path) => path.length === 1)
      ? JSON.stringify(
          Object.fromEntries(Object.entries(value).filter(([key]) => !hiddenPaths.some(([head]) => head === key))),
        )
      : hiddenPaths.reduce(omitPath, row.json);
  return Object.values(JSON.parse(json) as object).every(isBlank) ? undefined : json;
}

function isBlank(value: unknown): boolean {
  if (typeof value === 'string') return !/\S/.test(value);
  return (
    value === null ||
    value === undefined ||
    (typeof value === 'object' && !(value instanceof Date) && Object.keys(value).length === 0)
  );
}
