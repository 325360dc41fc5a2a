import { Document } from 'yaml';
import { strictObject } from '../providers/chat.js';
import { entriesOf, fieldsOf } from '../providers/service.js';
import { printable } from '../text.js';

/** A part of a description that no classifier can judge. */
export interface Unjudgeable {
  what: string;
  alternative: string;
}

export const DRAFT_PROMPT = `You write questions for a classifier. It reads one row of data and gives probabilities. It cannot count, \
calculate, compare dates, look anything up, run code or write text.

Turn the user's description into questions:
- One condition that always applies is a "noul": a yes/no question. Ask it without negation. If yes is the bad outcome, set good_answer to "no".
- A graded quality is a "score" with 2 to 9 levels, worst first. Each level says what is seen at it, never a mere degree such as "low" or "good".
- A condition that applies only sometimes is a "score" whose not_applicable says when it does not apply. Leave the "if" out of the question.
- Sorting into categories is a "choice". Describe each label, and end with a way out such as "other".
- Several conditions are several questions, one for each.
- Write in English. Name each question in snake_case. Leave empty whatever its kind does not use.
- When field names are given, point at a field as {{ name }}, in the question and in not_applicable. Only the fields so named are sent. Use no other names. Without field names, write no {{ }}.
- What the classifier cannot judge goes into cannot_judge, with an alternative, and gets no question.`;

const text = { type: 'string' };
const listOf = (items: object): object => ({ type: 'array', items });
const question = strictObject([
  ['name', text],
  ['kind', { type: 'string', enum: ['noul', 'choice', 'score'] }],
  ['instructions', text],
  ['good_answer', { type: 'string', enum: ['yes', 'no'] }],
  [
    'labels',
    listOf(
      strictObject([
        ['label', text],
        ['description', text],
      ]),
    ),
  ],
  ['levels', listOf(text)],
  ['not_applicable', text],
]);

/** The first question stands apart, because not every server enforces a list's least length. */
export const DRAFT_SCHEMA: object = strictObject([
  ['first_question', question],
  ['further_questions', listOf(question)],
  [
    'cannot_judge',
    listOf(
      strictObject([
        ['what', text],
        ['alternative', text],
      ]),
    ),
  ],
]);

/** The question file for a filled-in form. It can hold nothing but questions, whatever the model wrote. */
export function toQuestionFile(form: Record<string, unknown>): { yaml: string; cannotJudge: Unjudgeable[] } {
  const questions = new Map<string, object>();
  for (const entry of entriesOf([form.first_question, form.further_questions].flat()) ?? []) {
    const name =
      textOf(entry.name)
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, '_')
        .replace(/^_|_$/g, '') || 'question';
    questions.set(questions.has(name) ? `${name}_${questions.size + 1}` : name, toEntry(entry));
  }
  const cannotJudge = (entriesOf(form.cannot_judge) ?? []).map(({ what, alternative }) => ({
    what: textOf(what),
    alternative: textOf(alternative),
  }));
  const document = new Document({ questions });
  document.commentBefore = cannotJudge
    .map(({ what, alternative }) => printable(` Not judged here: ${what} Instead: ${alternative}`))
    .join('\n');
  return { yaml: document.toString({ lineWidth: 0 }), cannotJudge };
}

function toEntry({
  kind,
  instructions,
  good_answer: good,
  labels,
  levels,
  not_applicable: notApplicable,
}: Record<string, unknown>): object {
  const common = { kind, instructions: textOf(instructions) };
  if (kind === 'score')
    return { ...common, criteria: [levels].flat().map(textOf), not_applicable: textOf(notApplicable) || undefined };
  if (kind !== 'choice') return { ...common, good_answer: good === 'no' ? 'no' : undefined };
  const criteria = [labels]
    .flat()
    .map(fieldsOf)
    .map(({ label, description }) => [textOf(label), textOf(description) || null] as const);
  return { ...common, criteria: new Map(criteria) };
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value.replace(/\s+/g, ' ').trim() : '';
}
