import type { Option } from '../run/model.js';
import { didYouMean } from '../text.js';
import { labelFinder, yesOrNo } from './gold.js';
import { placeholdersIn } from './placeholders.js';
import { type ChatSettings, type Judge, type Jury, type Kind, labelsOf, type Question } from './question.js';
import { chatSettings, type FileEntry, LIMITS, type QuestionEntry } from './schema.js';
import { PAIR_NAMES } from './wire.js';
import type { Path } from './yaml-source.js';

/** Records a mistake at a key. The message continues a sentence that starts with the key's name. */
export type Complain = (path: Path, message: string) => void;

/** A question whose keys have the right types. */
export interface WrittenQuestion {
  readonly key: string;
  readonly kind: Kind;
  readonly entry: QuestionEntry;
  /** With Maps, in the order written. */
  readonly criteria: unknown;
  readonly lineOf: Question['lineOf'];
}

type Criteria = Pick<Question, 'options' | 'scores' | 'hasOwnScores'>;
type Labelled = Pick<Question, 'kind' | 'options'>;

const PAIR_OPTIONS: readonly Option[] = [
  { name: 'a', description: `\`${PAIR_NAMES.a}\`` },
  { name: 'b', description: `\`${PAIR_NAMES.b}\`` },
  { name: 'tie', description: 'Neither: there is no real difference between the two' },
];
const PANEL_KEYS = ['aggregator', 'min_successful_judges', 'replacement_judges', 'tie_break'] as const;
const NO_TIE = 'does nothing here: only aggregator: mode has ties to break.';

/** Completes a question with the file's defaults, and checks what its keys say together. */
export function buildQuestion(written: WrittenQuestion, file: FileEntry, complain: Complain): Question {
  const { key, kind, entry, lineOf } = written;
  if (key === '__proto__' || !key.trim()) complain([], 'cannot be the name of a question.');
  const criteria = kind === 'score' ? readLevels(written, complain) : readLabels(written, complain);
  const labelled = { kind, options: criteria.options };
  const pair = entry.a && entry.b ? { a: entry.a, b: entry.b, swap: entry.swap ?? true } : undefined;
  if (pair && pair.a === pair.b) complain(['b'], 'is the same field as a.');
  if (entry.gold_map && !entry.gold) complain(['gold_map'], 'does nothing without gold.');
  const meanings = Object.entries(entry.gold_map ?? {});
  for (const [from, to] of meanings) knownLabel(labelled, to, ['gold_map', from], complain);
  const chat: ChatSettings = Object.fromEntries(
    (Object.keys(chatSettings) as (keyof ChatSettings)[])
      .map((name) => [name, entry[name] ?? file[name]])
      .filter(([, value]) => value !== undefined),
  );
  return {
    key,
    kind,
    instructions: entry.instructions,
    ...criteria,
    notApplicable: entry.not_applicable,
    threshold: entry.threshold ?? 0.5,
    goodAnswer: yesOrNo(entry.good_answer ?? 'yes') ?? true,
    passingLabels: entry.passing_labels?.map((text, at) =>
      knownLabel(labelled, text, ['passing_labels', at], complain),
    ),
    gold: entry.gold,
    goldMap: new Map(meanings.map(([from, to]) => [from.trim().toLowerCase(), to])),
    fields: selectFields(
      entry,
      [...criteria.options.flatMap(({ name, description }) => [name, description]), chat.prompt, chat.system_prompt],
      complain,
    ),
    hasOwnFields: entry.state_fields !== undefined,
    pair,
    jury: readJury(labelled, entry, file, complain),
    chat,
    lintIgnore: entry.lint_ignore ?? [],
    lineOf,
  };
}

/** Checks what only the file as a whole shows. */
export function checkFile(file: FileEntry, questions: readonly Question[], complain: Complain): void {
  if (questions.length === 0) complain(['questions'], 'needs at least one question.');
  else if (file.model && questions.every(({ jury }) => jury.judges.length > 0))
    complain(['model'], 'does nothing when every question has judges. Keep one of the two.');
  const juries = questions.filter(({ jury }) => jury.judges.length > 0 || jury.repetitions > 1);
  for (const name of PANEL_KEYS) {
    if (file[name] !== undefined && juries.length === 0) complain([name], 'does nothing without judges.');
  }
  if (file.aggregator && juries.length > 0 && !juries.some(({ kind }) => suits(file.aggregator, kind))) {
    complain(['aggregator'], 'suits the kind of no question that has judges.');
  }
  if (file.tie_break && juries.length > 0 && !juries.some(({ jury }) => canTie(jury))) complain(['tie_break'], NO_TIE);
  const refuseGold = (fields: readonly string[] | undefined, path: Path): void => {
    const gold = goldAmong(fields ?? [], questions);
    if (gold) complain(path, `selects "${gold}", which is a gold field and is never sent.`);
  };
  refuseGold(file.state_fields, ['state_fields']);
  for (const { key, fields } of questions) refuseGold(fields, ['questions', key]);
}

/** The first of `fields` that is a gold field or a part of one. */
export function goldAmong(fields: readonly string[], questions: readonly Question[]): string | undefined {
  return fields.find((field) => questions.some(({ gold }) => gold !== undefined && isWithin(field, gold)));
}

/** Whether `field` is `parent` or a part of it. */
export function isWithin(field: string, parent: string): boolean {
  return `${field}.`.toLowerCase().startsWith(`${parent}.`.toLowerCase());
}

function readLabels({ kind, criteria }: WrittenQuestion, complain: Complain): Criteria {
  const written = Array.isArray(criteria)
    ? criteria.map((name: string) => [name, null] as const)
    : [...((criteria ?? []) as Map<string, string | null>)];
  const options = kind === 'pairwise' ? PAIR_OPTIONS : written.map(([name, description]) => ({ name, description }));
  if (kind === 'choice')
    checkCount(
      written.map(([name]) => name),
      'labels',
      LIMITS.labels,
      complain,
    );
  return { options, scores: [], hasOwnScores: false };
}

function readLevels({ entry, criteria }: WrittenQuestion, complain: Complain): Criteria {
  const levels = criteria as (string | Map<string, unknown>)[];
  const texts = levels.map((level) => (typeof level === 'string' ? level : (level.get('description') as string)));
  const own = levels.flatMap((level) => (typeof level === 'string' ? [] : [level.get('score') as number]));
  if (entry.not_applicable) checkCount(texts, 'levels besides not_applicable', LIMITS.levels - 1, complain);
  else checkCount(texts, 'levels', LIMITS.levels, complain);
  if (own.length > 0 && own.length < levels.length) complain(['criteria'], 'needs a score on every level, or on none.');
  const drop = own.findIndex((score, at) => score < (own[at - 1] ?? 0));
  if (drop >= 0) complain(['criteria', drop], 'has a lower score than the level before it. List the worst first.');
  return {
    options: texts.map((description, at) => ({ name: String(at), description })),
    scores: own.length > 0 ? own : texts.map((_, at) => at / (texts.length - 1)),
    hasOwnScores: own.length > 0,
  };
}

function checkCount(names: readonly string[], what: string, most: number, complain: Complain): void {
  if (names.length < 2 || names.length > most)
    complain(['criteria'], `takes 2 to ${most} ${what}, not ${names.length}.`);
  const seen = new Set<string>();
  names.forEach((name, at) => {
    if (seen.has(name)) complain(['criteria', at], `repeats "${name}".`);
    seen.add(name);
  });
}

function knownLabel(question: Labelled, text: string, path: Path, complain: Complain): string {
  const labels = labelsOf(question);
  const label = labels[labelFinder(question)(text) ?? -1];
  if (label === undefined) complain(path, `is "${text}", which is not one of the labels.${didYouMean(text, labels)}`);
  return label ?? text;
}

function selectFields(
  entry: QuestionEntry,
  texts: readonly (string | null | undefined)[],
  complain: Complain,
): string[] | undefined {
  const named = [entry.instructions, ...texts, entry.not_applicable].flatMap(placeholdersIn);
  const pair = entry.a && entry.b ? [entry.a, entry.b] : [];
  const own = entry.state_fields;
  for (const name of new Set(own ? named : [])) {
    if (![...(own ?? []), ...pair].some((field) => isWithin(name, field))) {
      complain(['state_fields'], `leaves out "${name}", which a placeholder names. Add it, or drop state_fields.`);
    }
  }
  const fields = [...new Set([...(own ?? named), ...pair])];
  return fields.length > 0 ? fields : undefined;
}

function readJury(question: Labelled, entry: QuestionEntry, file: FileEntry, complain: Complain): Jury {
  const { kind } = question;
  const judges = distinct(entry.judges ?? file.judges, []);
  const repetitions = entry.repetitions ?? file.repetitions ?? 1;
  for (const name of judges.length === 0 && repetitions === 1 ? PANEL_KEYS : []) {
    if (entry[name] !== undefined) complain([name], 'does nothing without judges.');
  }
  if (entry.aggregator && !suits(entry.aggregator, kind)) {
    const valid = kind === 'score' ? 'mean, median, min or max' : 'mode or majority';
    complain(['aggregator'], `must be ${valid} for a ${kind} question.`);
  }
  const quorum = entry.min_successful_judges ?? (judges.length > 0 ? file.min_successful_judges : undefined) ?? 1;
  if (quorum > Math.max(1, judges.length)) {
    complain(['min_successful_judges'], `is ${quorum}, more than the number of distinct judges.`);
  }
  const tieBreak = kind === 'score' ? false : (entry.tie_break ?? file.tie_break ?? false);
  const order = tieBreak === true ? labelsOf(question) : tieBreak || [];
  const fallback = kind === 'score' ? 'mean' : 'mode';
  const jury: Jury = {
    judges,
    replacements: distinct(entry.replacement_judges ?? (judges.length > 0 ? file.replacement_judges : []), judges),
    aggregator: [entry.aggregator, file.aggregator].find((name) => suits(name, kind)) ?? fallback,
    quorum,
    repetitions,
    tieBreak: order.map((text, at) => knownLabel(question, text, ['tie_break', at], complain)),
  };
  if (entry.tie_break && !canTie(jury)) complain(['tie_break'], NO_TIE);
  return jury;
}

/** A judge reduces its repetitions by their mode, even under `majority`. */
function canTie({ aggregator, repetitions }: Jury): boolean {
  return aggregator === 'mode' || (aggregator === 'majority' && repetitions > 1);
}

function suits(aggregator: string | undefined, kind: Kind): boolean {
  return aggregator !== undefined && ['mode', 'majority'].includes(aggregator) !== (kind === 'score');
}

function distinct(written: readonly (string | Judge)[] | undefined, taken: readonly Judge[]): Judge[] {
  const judges = [...taken];
  const idOf = (model: string): string => model.replace(/^orq:/, '');
  for (const entry of written ?? []) {
    const judge = typeof entry === 'string' ? { model: entry } : entry;
    if (!judges.some(({ model, route }) => idOf(model) === idOf(judge.model) && route === judge.route))
      judges.push(judge);
  }
  return judges.slice(taken.length);
}
