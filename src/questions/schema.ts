import * as z from 'zod';
import { LINT_RULES } from './question.js';

export const LIMITS = { labels: 255, levels: 10, repetitions: 25 } as const;

// These would let a file replace the row, the model or the answer's form.
const OUR_BODY_FIELDS = ['model', 'messages', 'response_format', 'stream', 'n', 'max_tokens', 'max_completion_tokens'];

const text = z.string('must be text').regex(/\S/, 'must not be empty');
// An editor reads `10` and `true` as other types; the loader keeps the text that was written.
const label = text.meta({ type: ['string', 'number', 'boolean'] });
const share = z.number('must be a number from 0 to 1').min(0, 'must be from 0 to 1').max(1, 'must be from 0 to 1');
const count = z.int('must be a whole number').min(1, 'must be at least 1');
const listOf = <Item extends z.ZodType>(item: Item, what: string): z.ZodArray<Item> =>
  z.array(item, `must be a list of ${what}, such as [a, b]`).min(1, 'must not be empty');
const fields = listOf(text, 'fields').describe('The only fields that are sent. Dotted paths reach into objects.');
const model = text.refine((id) => !id.includes('://'), 'must be a model id: a question file never holds a URL');
const judge = z.union(
  [model, z.strictObject({ model, route: z.enum(['decisions', 'chat']).optional() })],
  'must be a model id, or {model: ID, route: decisions or chat}',
);

const panel = {
  judges: listOf(judge, 'models').describe('Models that vote on the answer.'),
  replacement_judges: listOf(judge, 'models').describe('Stand-ins for judges that fail, in order.'),
  min_successful_judges: count.describe('The fewest decisive votes that make a verdict. Default 1.'),
  repetitions: count.max(LIMITS.repetitions, `must be at most ${LIMITS.repetitions}`).describe('Calls per judge.'),
  aggregator: z
    .enum(['mode', 'majority', 'mean', 'median', 'min', 'max'])
    .describe('mode (default) or majority for labels; mean (default), median, min or max for a score.'),
};

export const chatSettings = {
  prompt: text.describe('Chat judges: further guidance, added to the instructions.'),
  system_prompt: text.describe('Chat judges: replaces the opening of the system message.'),
  temperature: z.number('must be a number').min(0).max(2).describe('Chat judges. Not sent by default.'),
  max_tokens: count.describe('Chat judges: the most output tokens for a request.'),
  reasoning_effort: text.describe('Chat judges: such as low or high.'),
  extra_body: z
    .record(z.string(), z.unknown(), 'must be a map of request fields')
    .refine((body) => !OUR_BODY_FIELDS.some((key) => key in body), `cannot set ${OUR_BODY_FIELDS.join(', ')}`)
    .describe('Chat judges: further fields for the request body.'),
};

const threshold = share.describe('The least value that passes. Default 0.5.');
const passingLabels = listOf(label, 'labels').describe('The labels that pass.');
const tieBreak = z
  .union([z.boolean(), listOf(label, 'labels')], 'must be true, or a list of labels')
  .describe('Settles a split jury: true for the order of the labels, or your own order.');
const level = z.union([label, z.strictObject({ description: label, score: share })]);

const common = {
  instructions: text.describe('The question. {{ field }} selects a field and points at it.'),
  ...z
    .object({
      state_fields: fields,
      gold: text.describe('The field with the true label. It is never sent.'),
      gold_map: z
        .record(z.string(), label, 'must map gold values to labels, such as {spam: yes, ham: no}')
        .describe('What gold values mean, such as {spam: yes, ham: no}.'),
      lint_ignore: z.array(z.enum(LINT_RULES), 'must be a list of lint rules').describe('Lint rules to switch off.'),
      ...panel,
      ...chatSettings,
    })
    .partial().shape,
};

const kindKeys = (kind: string): Record<'kind' | 'type', z.ZodOptional<z.ZodLiteral<string>>> => ({
  kind: z.literal(kind).optional(),
  type: z.literal(kind).optional(),
});

export const questionSchemas = {
  noul: z.strictObject({
    ...kindKeys('noul'),
    ...common,
    criteria: z
      .strictObject({ true: label.optional(), false: label.optional() }, 'must be {true: …, false: …} for a noul')
      .optional(),
    threshold: threshold.optional(),
    good_answer: z
      .enum(['yes', 'no', 'true', 'false'], 'must be yes or no')
      .meta({ type: ['string', 'boolean'], enum: ['yes', 'no', true, false] })
      .optional(),
    tie_break: tieBreak.optional(),
  }),
  choice: z.strictObject({
    ...kindKeys('choice'),
    ...common,
    criteria: z.union(
      [z.array(label), z.record(z.string(), label.nullable())],
      'must be a list of labels, or a map from label to description, for a choice',
    ),
    passing_labels: passingLabels.optional(),
    tie_break: tieBreak.optional(),
  }),
  score: z.strictObject({
    ...kindKeys('score'),
    ...common,
    criteria: z.array(level, 'must be a list of levels, worst first, for a score'),
    threshold: threshold.optional(),
    not_applicable: text.describe('When the question does not apply. Such rows get no score.').optional(),
  }),
  pairwise: z.strictObject({
    ...kindKeys('pairwise'),
    ...common,
    a: text.describe('The field with the first candidate.'),
    b: text.describe('The field with the second candidate.'),
    swap: z.boolean('must be true or false').describe('Ask in both orders. Default true.').optional(),
    passing_labels: passingLabels.optional(),
    tie_break: tieBreak.optional(),
  }),
};

export const fileSchema = z
  .strictObject({ model, state_fields: fields, ...panel, tie_break: tieBreak, ...chatSettings })
  .partial()
  .extend({ questions: z.record(z.string(), z.unknown(), 'must be a map from a name to a question') });

export type FileEntry = z.infer<typeof fileSchema>;
type Entries = { [Kind in keyof typeof questionSchemas]: z.infer<(typeof questionSchemas)[Kind]> };
/** The keys of all kinds together. */
export type QuestionEntry = Omit<
  Entries['noul'] & Partial<Entries['choice'] & Entries['score'] & Entries['pairwise']>,
  'criteria'
>;

/** The JSON Schema of a question file, for editors. */
export function questionFileSchema(): object {
  const questions = z.record(z.string(), z.union(Object.values(questionSchemas)));
  return z.toJSONSchema(fileSchema.extend({ questions }).meta({ title: 'classifyq question file' }), {
    target: 'draft-7',
    reused: 'ref',
  });
}
