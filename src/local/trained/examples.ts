import { UsageError } from '../../errors.js';
import { goldReader } from '../../questions/gold.js';
import { labelsOf, type Question, type QuestionSet } from '../../questions/question.js';
import { toWire } from '../../questions/wire.js';
import { isObject } from '../../rows/exact-json.js';
import { fieldNames, pathTo } from '../../rows/fields.js';
import { writtenName } from '../../rows/record-columns.js';
import type { Row } from '../../rows/row.js';
import { checkFields, type Selection, selectionOf, stateOf } from '../../run/state.js';
import { didYouMean, grouped, plural } from '../../text.js';
import { LONGEST_STATE } from '../defaults.js';
import { textFor } from './answerer.js';
import { fingerprintOf } from './head.js';

export interface Example {
  readonly text: string;
  /** Its position among the question's labels. */
  readonly label: number;
}

/** What there is to learn one question from. */
export interface Lesson {
  readonly question: Question;
  readonly fields: readonly string[];
  readonly examples: readonly Example[];
}

interface Options {
  readonly stateFields: readonly string[] | undefined;
  readonly signal: AbortSignal | undefined;
  readonly warn: (message: string) => void;
}

const MOST_EXAMPLES = 200_000;
const MOST_CHARACTERS = 100_000_000;
/** One to learn from and one to hold out. */
const FEWEST_OF_A_LABEL = 2;
const ENOUGH_OF_A_LABEL = 10;
const MOST_NAMED = 8;

/** Reads the rows' gold, for each question that has a gold field. */
export async function readLessons(
  set: QuestionSet,
  batches: AsyncIterable<Row[]>,
  options: Options,
): Promise<Lesson[]> {
  const collectors = trainable(set, options).map(
    (question) => new Collector(question, selectionOf(set, question, options)),
  );
  let count = 0;
  for await (const rows of batches) {
    options.signal?.throwIfAborted();
    for (const row of rows) {
      count++;
      if (row.error !== undefined) throw new UsageError(`Row ${grouped(count)} cannot be read. ${row.error}`);
      for (const collector of collectors) collector.add(row, count);
    }
  }
  if (count === 0) throw new UsageError('The input has no rows to learn from.');
  const lessons = collectors.map((collector) => collector.finish(options));
  refuseTwins(lessons);
  return lessons;
}

/** The cache knows an answer by its question's wording and its state, so twins would get each other's answers. */
function refuseTwins(lessons: readonly Lesson[]): void {
  const keys = new Map<string, string>();
  for (const { question, fields } of lessons) {
    const asked = JSON.stringify([fingerprintOf(toWire(question)), fields]);
    const twin = keys.get(asked);
    if (twin) throw new UsageError(`${twin} and ${question.key} ask the same of the same fields. Reword one of them.`);
    keys.set(asked, question.key);
  }
}

function trainable(set: QuestionSet, { warn }: Options): Question[] {
  const questions = set.questions.filter(({ gold }) => gold !== undefined);
  if (questions.length === 0) {
    throw new UsageError(`No question in ${set.source} has a gold field. Add "gold: FIELD" to each one to train.`);
  }
  for (const question of set.questions) {
    const { key, gold, pair, notApplicable } = question;
    if (gold === undefined) warn(`${key} has no gold field, so the model will not answer it.`);
    else if (pair || notApplicable !== undefined) {
      const reason = pair ? 'it is pairwise' : 'gold cannot say not_applicable. Make it a choice, with that as a label';
      throw new UsageError(`${set.source}:${question.lineOf()}: ${key} cannot be trained: ${reason}.`);
    }
  }
  return questions;
}

class Collector {
  readonly #goldOf: ReturnType<typeof goldReader>;
  readonly #found: { state: unknown; label: number }[] = [];
  readonly #firstRows: Row[] = [];
  #characters = 0;
  #withoutGold = 0;
  #unusable = 0;

  constructor(
    private readonly question: Question,
    private readonly selection: Selection,
  ) {
    this.#goldOf = goldReader(question);
  }

  add(row: Row, number: number): void {
    const { key, gold } = this.question;
    refuseAnswers(this.question, this.selection, row);
    if (number <= 100) this.#firstRows.push(row);
    const label = this.#goldOf(row);
    if (label === undefined) {
      this.#withoutGold++;
      return;
    }
    if (typeof label !== 'number') {
      const hint = didYouMean(label.unknown, labelsOf(this.question));
      throw new UsageError(
        `Row ${grouped(number)} has "${label.unknown.slice(0, 60)}" in ${gold}, which is no label of ${key}.${hint} Correct it, or add it to the question's gold_map.`,
      );
    }
    const state = stateOf(row, this.selection);
    if (state === undefined || state.length > LONGEST_STATE) {
      this.#unusable++;
      return;
    }
    this.#characters += state.length;
    if (this.#found.push({ state: JSON.parse(state), label }) > MOST_EXAMPLES || this.#characters > MOST_CHARACTERS) {
      throw new UsageError(
        `train takes up to ${grouped(MOST_EXAMPLES)} examples and ${grouped(MOST_CHARACTERS)} characters for a question. Choose fewer with --sample.`,
      );
    }
  }

  finish({ warn }: Options): Lesson {
    const { question } = this;
    const { key, gold = '' } = question;
    const fields = [...new Set(this.#found.flatMap(({ state }) => (isObject(state) ? Object.keys(state) : [])))];
    const unseen = this.selection.fields?.map(({ name }) => name).filter((name) => !fields.includes(name)) ?? [];
    checkFields([], this.#firstRows, this.#found.length === 0 ? [gold, ...unseen] : unseen);

    const examples = this.#found.flatMap(({ state, label }) => {
      const text = textFor({ key, fields }, state);
      return typeof text === 'string' ? { text, label } : [];
    });
    if (this.#withoutGold > 0) warn(`${key}: left out ${plural(this.#withoutGold, 'row')} with nothing in ${gold}.`);
    if (this.#unusable > 0) {
      warn(
        `${key}: left out ${plural(this.#unusable, 'row')} with no text, or over ${grouped(LONGEST_STATE)} characters.`,
      );
    }
    checkCounts(question, examples, warn);
    return { question, fields, examples };
  }
}

function refuseAnswers({ key, gold = '' }: Question, { fields, hidden }: Selection, row: Row): void {
  const columns = fieldNames(row.value);
  if (!columns.includes('row_index')) return;
  const isAnswer = (field: string): boolean => isAnswerColumn(pathTo(row.value, field)?.[0] ?? '', columns);
  if (isAnswer(gold)) {
    throw new UsageError(
      `The gold of ${key} is ${gold}, a model's answer, and train learns only from gold. Put the labels that a person has checked in a column of their own.`,
    );
  }
  const read = (fields?.map(({ name }) => name) ?? columns.filter((name) => !hidden.includes(name))).find(isAnswer);
  if (read) {
    throw new UsageError(`${key} would learn from ${read}, a model's answer. Choose its text with --state-fields.`);
  }
}

/** Each run adds a label and a probability to a table, with a suffix where the name is taken. Earlier labels are the user's. */
function isAnswerColumn(name: string, columns: readonly string[]): boolean {
  const [, key] = /^(.+)_label(?:_classifyq)*$/.exec(name) ?? [];
  if (key === undefined) return false;
  const named = (part: string): string[] => columns.filter((column) => writtenName(`${key}_${part}`, [column]));
  return named('label').filter((other) => other.length > name.length).length < named('probability').length;
}

function checkCounts(question: Question, examples: readonly Example[], warn: Options['warn']): void {
  const labels = labelsOf(question).map((name) => ({ name, texts: new Set<string>() }));
  for (const { text, label } of examples) labels[label]?.texts.add(text);
  const under = (least: number): string => {
    const rare = labels.filter(({ texts }) => texts.size < least).sort((a, b) => a.texts.size - b.texts.size);
    const named = rare.slice(0, MOST_NAMED).map(({ name, texts }) => `"${name}" (${texts.size})`);
    return (
      named.join(', ') + (rare.length > MOST_NAMED ? ` and ${plural(rare.length - MOST_NAMED, 'other label')}` : '')
    );
  };
  if (under(FEWEST_OF_A_LABEL)) {
    throw new UsageError(
      `${question.key} has too few examples of ${under(FEWEST_OF_A_LABEL)}. A label needs ${FEWEST_OF_A_LABEL} different ones, and ${ENOUGH_OF_A_LABEL} or more to be learnt well. Add rows, or remove the label.`,
    );
  }
  if (under(ENOUGH_OF_A_LABEL)) {
    warn(`${question.key} has few examples of ${under(ENOUGH_OF_A_LABEL)}. Aim for ${ENOUGH_OF_A_LABEL} or more.`);
  }
}
