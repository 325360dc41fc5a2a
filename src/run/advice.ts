import { labelFinder } from '../questions/gold.js';
import type { Question, QuestionSet } from '../questions/question.js';
import { isObject } from '../rows/exact-json.js';
import type { Row } from '../rows/row.js';
import type { Settings } from './options.js';
import { canPack } from './pack/layout.js';
import type { Plan, QuestionPlan } from './plan.js';
import type { Seat } from './seat.js';
import { type Selection, stateOf } from './state.js';

const ID_NAME = /^(?:id|uuid|guid|row_index)$|[_\-. ](?:id|uuid)$/i;
const ANSWER_NAME =
  /^(?:(?:true|gold|correct|expected|human)[_\- ])?(?:labels?|class|category|target|gold|verdict|y)$|^ground[_\- ]?truth$/i;
const SAMPLE_ROWS = 100;

/** Which fields go to which service. */
export function openingLine({ questions }: Plan, firstRows: readonly Row[]): string {
  const selections = [...new Set(questions.map(({ selection }) => selection))];
  const fieldsOf = new Map(selections.map((selection) => [selection, fieldsSent(selection, firstRows)]));
  const sent = new Map<string, Set<string>>();
  for (const plan of questions) {
    for (const { name, destination } of seatsOf(plan)) {
      const where = `${name} on ${destination}`;
      sent.set(where, new Set([...(sent.get(where) ?? []), ...(fieldsOf.get(plan.selection) as string[])]));
    }
  }
  return `Sending ${[...sent].map(([where, fields]) => `${listOf([...fields])} to ${where}`).join('; ')}.`;
}

/** Warns of fields that reach the model only because none were selected. */
export function stateWarnings({ questions }: Plan, firstRows: readonly Row[]): string[] {
  const whole = questions.filter(({ selection }) => !selection.fields);
  const states = whole[0] ? sampleStates(whole[0].selection, firstRows) : [];
  const names = [...new Set(states.flatMap(Object.keys))];
  if (names.length < 2) return [];
  const answers = names.filter((name) => whole.some(({ question }) => looksLikeAnswer(name, states, question)));
  const ids = names.filter((name) => ID_NAME.test(name) || /[a-z]I[dD]$/.test(name));
  const rest = names.filter((name) => !answers.includes(name) && !ids.includes(name));
  const fix = `Choose the fields with state_fields or --state-fields${rest.length > 0 && rest.length < 6 ? ` ${rest.join(',')}` : ''}.`;
  const findings = [
    answers.length > 0 && `${quoted(answers)}, which looks like the answer`,
    ids.length > 0 && `${quoted(ids)}, which looks like an id and only distracts the model`,
  ].filter(Boolean);
  return findings.length > 0 ? [`The whole row is sent, with ${findings.join(', and ')}. ${fix}`] : [];
}

/** Names each setting that a chosen model will ignore, or pay for in vain. */
export function settingWarnings(set: QuestionSet, { questions }: Plan, settings: Settings): string[] {
  const namesOf = (plans: readonly QuestionPlan[], fits: (seat: Seat) => boolean): string =>
    [
      ...new Set(
        plans
          .flatMap(seatsOf)
          .filter(fits)
          .map(({ name }) => name),
      ),
    ].join(', ');
  const isUnprompted = ({ route }: Seat): boolean => route !== 'chat';
  const tuned = questions.filter(
    (plan) => Object.keys(plan.question.chat).length > 0 && seatsOf(plan).some(isUnprompted),
  );
  const ignored = [...new Set(tuned.flatMap(({ question }) => Object.keys(question.chat)))];
  const repeated = namesOf(
    questions.filter(({ question }) => question.jury.repetitions > 1),
    isUnprompted,
  );
  const unpacked = settings.packSize && namesOf(questions, (seat) => !canPack(seat));
  const isAllLocal = !namesOf(questions, ({ route }) => route !== 'local');
  const hasNoProbability = questions.every(({ panel }) => panel.length > 1 || panel[0]?.seat.route === 'chat');
  const hasPanels = set.questions.some(({ jury }) => jury.judges.length + jury.replacements.length > 0);
  return [
    settings.model && hasPanels && `-m replaces the judges in ${set.source}: ${settings.model} answers alone.`,
    ignored.length > 0 && `${namesOf(tuned, isUnprompted)} is not prompted, and ignores ${ignored.join(', ')}.`,
    repeated && `repetitions asks ${repeated} again for nearly the same answer, as it is a decision model.`,
    unpacked && `${unpacked} cannot take packs, and is asked one row at a time.`,
    isAllLocal &&
      settings.sendFlags.length > 0 &&
      `A local model sends no requests, so it ignores ${settings.sendFlags.join(', ')}.`,
    settings.escalate &&
      hasNoProbability &&
      'Chat judges and juries give no probability, so only refusals and split votes are escalated.',
  ].filter((warning) => typeof warning === 'string' && warning !== '') as string[];
}

function fieldsSent(selection: Selection, firstRows: readonly Row[]): string[] {
  const names = selection.fields?.map(({ name }) => name) ?? [
    ...new Set(sampleStates(selection, firstRows).flatMap(Object.keys)),
  ];
  return names.length > 0 ? names : ['whole rows'];
}

function seatsOf({ panel, standIns, escalation }: QuestionPlan): Seat[] {
  return [...panel, ...standIns, ...(escalation ? [escalation] : [])].map(({ seat }) => seat);
}

function sampleStates(selection: Selection, firstRows: readonly Row[]): Record<string, unknown>[] {
  const rows = firstRows.slice(0, SAMPLE_ROWS).filter(({ error }) => error === undefined);
  return rows.map((row): unknown => JSON.parse(stateOf(row, selection) ?? 'null')).filter(isObject);
}

function looksLikeAnswer(name: string, states: readonly Record<string, unknown>[], question: Question): boolean {
  const words = name.toLowerCase().replace(/^(?:is|was|true|gold)[_\- ]|[_\- ](?:label|probability|gold|true)$/g, '');
  if (ANSWER_NAME.test(name) || words === question.key.toLowerCase().replace(/^(?:is|was)_/, '')) return true;
  if (question.kind !== 'choice') return false;
  const find = labelFinder(question);
  const values = states
    .map((state) => state[name])
    .filter((value) => typeof value === 'string' && value !== '') as string[];
  return values.length > 1 && values.every((value) => value.length < 200 && find(value) !== undefined);
}

function listOf(names: readonly string[]): string {
  return names.length > 12 ? `${names.slice(0, 12).join(', ')} and ${names.length - 12} more fields` : names.join(', ');
}

function quoted(names: readonly string[]): string {
  return names.map((name) => `"${name}"`).join(', ');
}
