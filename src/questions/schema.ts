// The classic API takes longer to build these schemas than all else takes to read a question file.
import * as z from 'zod/mini';
import { LINT_RULES } from './question.js';

export const LIMITS = { labels: 255, levels: 10, repetitions: 25 } as const;

// These would let a file replace the row, the model or the answer's form.
const OUR_BODY_FIELDS = ['model', 'messages', 'response_format', 'stream', 'n', 'max_tokens', 'max_completion_tokens'];

const said = <Schema extends z.ZodMiniType>(schema: Schema, description: string): Schema =>
  schema.check(z.describe(description));
const optional = <Schema extends z.ZodMiniType>(schema: Schema, description: string): z.ZodMiniOptional<Schema> =>
  z.optional(said(schema, description));
const listOf = <Item extends z.ZodMiniType>(item: Item, what: string): z.ZodMiniArray<Item> =>
  z.array(item, `must be a list of ${what}, such as [a, b]`).check(z.minLength(1, 'must not be empty'));
const numberUpTo = (most: number): z.ZodMiniNumber<number> =>
  z
    .number(`must be a number from 0 to ${most}`)
    .check(z.gte(0, `must be from 0 to ${most}`), z.lte(most, `must be from 0 to ${most}`));

const text = z.string('must be text').check(z.regex(/\S/, 'must not be empty'));
// An editor reads `10` and `true` as other types; the loader keeps the text that was written.
const label = text.check(z.meta({ type: ['string', 'number', 'boolean'] }));
const share = numberUpTo(1);
const count = z.int('must be a whole number').check(z.gte(1, 'must be at least 1'));
const fields = optional(listOf(text, 'fields'), 'The only fields that are sent. Dotted paths reach into objects.');
const model = text.check(
  z.refine((id) => !id.includes('://'), 'must be a model id: a question file never holds a URL'),
);
const judges = listOf(
  z.union(
    [model, z.strictObject({ model, route: z.optional(z.enum(['decisions', 'chat'])) })],
    'must be a model id, or {model: ID, route: decisions or chat}',
  ),
  'models',
);

const panel = {
  judges: optional(judges, 'Models that vote on the answer.'),
  replacement_judges: optional(judges, 'Stand-ins for judges that fail, in order.'),
  min_successful_judges: optional(count, 'The fewest decisive votes that make a verdict. Default 1.'),
  repetitions: optional(
    count.check(z.lte(LIMITS.repetitions, `must be at most ${LIMITS.repetitions}`)),
    'Calls per judge.',
  ),
  aggregator: optional(
    z.enum(['mode', 'majority', 'mean', 'median', 'min', 'max']),
    'mode (default) or majority for labels; mean (default), median, min or max for a score.',
  ),
};

export const chatSettings = {
  prompt: optional(text, 'Chat judges: further guidance, added to the instructions.'),
  system_prompt: optional(text, 'Chat judges: replaces the opening of the system message.'),
  temperature: optional(numberUpTo(2), 'Chat judges. Not sent by default.'),
  max_tokens: optional(count, 'Chat judges: the most output tokens for a request.'),
  reasoning_effort: optional(text, 'Chat judges: such as low or high.'),
  extra_body: optional(
    z
      .record(z.string(), z.unknown(), 'must be a map of request fields')
      .check(
        z.refine((body) => !OUR_BODY_FIELDS.some((key) => key in body), `cannot set ${OUR_BODY_FIELDS.join(', ')}`),
      ),
    'Chat judges: further fields for the request body.',
  ),
};

const threshold = optional(share, 'The least value that passes. Default 0.5.');
const passingLabels = optional(listOf(label, 'labels'), 'The labels that pass.');
const tieBreak = optional(
  z.union([z.boolean(), listOf(label, 'labels')], 'must be true, or a list of labels'),
  'Settles a split jury: true for the order of the labels, or your own order.',
);
const level = z.union([label, z.strictObject({ description: label, score: share })]);

const common = {
  instructions: said(text, 'The question. {{ field }} selects a field and points at it.'),
  state_fields: fields,
  gold: optional(text, 'The field with the true label. It is never sent.'),
  gold_map: optional(
    z.record(z.string(), label, 'must map gold values to labels, such as {spam: yes, ham: no}'),
    'What gold values mean, such as {spam: yes, ham: no}.',
  ),
  lint_ignore: optional(z.array(z.enum(LINT_RULES), 'must be a list of lint rules'), 'Lint rules to switch off.'),
  ...panel,
  ...chatSettings,
};

function kindKeys(name: string): Record<'kind' | 'type', z.ZodMiniOptional<z.ZodMiniLiteral<string>>> {
  const kind = z.optional(z.literal(name));
  return { kind, type: kind };
}

export const questionSchemas = {
  noul: z.strictObject({
    ...kindKeys('noul'),
    ...common,
    criteria: z.optional(
      z.strictObject({ true: z.optional(label), false: z.optional(label) }, 'must be {true: …, false: …} for a noul'),
    ),
    threshold,
    good_answer: z.optional(
      z
        .enum(['yes', 'no', 'true', 'false'], 'must be yes or no')
        .check(z.meta({ type: ['string', 'boolean'], enum: ['yes', 'no', true, false] })),
    ),
    tie_break: tieBreak,
  }),
  choice: z.strictObject({
    ...kindKeys('choice'),
    ...common,
    criteria: z.union(
      [z.array(label), z.record(z.string(), z.nullable(label))],
      'must be a list of labels, or a map from label to description, for a choice',
    ),
    passing_labels: passingLabels,
    tie_break: tieBreak,
  }),
  score: z.strictObject({
    ...kindKeys('score'),
    ...common,
    criteria: z.array(level, 'must be a list of levels, worst first, for a score'),
    threshold,
    not_applicable: optional(text, 'When the question does not apply. Such rows get no score.'),
  }),
  pairwise: z.strictObject({
    ...kindKeys('pairwise'),
    ...common,
    a: said(text, 'The field with the first candidate.'),
    b: said(text, 'The field with the second candidate.'),
    swap: optional(z.boolean('must be true or false'), 'Ask in both orders. Default true.'),
    passing_labels: passingLabels,
    tie_break: tieBreak,
  }),
};

export const fileSchema = z.strictObject({
  model: z.optional(model),
  state_fields: fields,
  ...panel,
  tie_break: tieBreak,
  ...chatSettings,
  questions: z.record(z.string(), z.unknown(), 'must be a map from a name to a question'),
});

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
  return z.toJSONSchema(z.extend(fileSchema, { questions }).check(z.meta({ title: 'classifyq question file' })), {
    target: 'draft-7',
    reused: 'ref',
  });
}
