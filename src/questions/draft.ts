import { StoppedError, UsageError } from '../errors.js';
import { chatTarget, complete, type Message } from '../providers/complete.js';
import type { PlanOptions } from '../run/options.js';
import { isWithin } from './build.js';
import { DRAFT_PROMPT, DRAFT_SCHEMA, toQuestionFile, type Unjudgeable } from './draft-form.js';
import { type Finding, lint } from './lint.js';
import { parseQuestions, QuestionFileError } from './load.js';

export interface DraftOptions extends Pick<PlanOptions, 'env' | 'onNotice'> {
  /** `chat:MODEL`, or a chat model of Orq's. */
  model?: string | undefined;
  /** The names of the rows' fields. They are all that the model learns of the rows. */
  fields?: readonly string[] | undefined;
}

export interface Draft {
  /** A valid question file. */
  yaml: string;
  /** What the linter still finds in it. */
  findings: Finding[];
  cannotJudge: Unjudgeable[];
}

interface Attempt {
  readonly draft: Draft | undefined;
  readonly faults: readonly string[];
}

/** Has a chat model write a question file, and repair it once if it is invalid or has lint. */
export async function draft(
  description: string,
  { model, fields = [], env = process.env, onNotice }: DraftOptions = {},
): Promise<Draft> {
  if (!description.trim())
    throw new UsageError('Describe what to judge, as in: classifyq draft "the reply is polite".');
  const target = chatTarget(model, env);
  onNotice?.(
    `Sending the description${fields.length > 0 ? ' and the field names' : ''} to ${target.model} on ${target.url.host}.`,
    'info',
  );
  const messages: Message[] = [
    { role: 'system', content: DRAFT_PROMPT },
    {
      role: 'user',
      content: fields.length > 0 ? `${description}\n\nField names: ${JSON.stringify(fields)}` : description,
    },
  ];
  const attempt = async (): Promise<Attempt> => {
    const { content, fault } = await complete(target, env, messages, DRAFT_SCHEMA);
    messages.push({ role: 'assistant', content: JSON.stringify(content ?? {}) });
    return content ? review(content, fields) : { draft: undefined, faults: [fault ?? 'the model refused'] };
  };

  const first = await attempt();
  if (first.draft && first.faults.length === 0) return first.draft;
  messages.push({ role: 'user', content: `Fill in the form again, without these faults:\n${first.faults.join('\n')}` });
  const second = await attempt().catch((error: unknown) => {
    if (first.draft) return first;
    throw error;
  });
  const best = (second.faults.length <= first.faults.length ? second.draft : undefined) ?? first.draft ?? second.draft;
  if (best) return best;
  throw new StoppedError(
    `${target.model} wrote no valid question file in two tries. Try a stronger model with -m.\n${second.faults.join('\n')}`,
  );
}

function review(form: Record<string, unknown>, fields: readonly string[]): Attempt {
  const { yaml, cannotJudge } = toQuestionFile(form);
  try {
    const set = parseQuestions(yaml);
    const named = fields.length > 0 ? set.questions.flatMap((question) => question.fields ?? []) : [];
    const unknown = named.filter((name) => !fields.some((field) => isWithin(name, field)));
    if (unknown.length > 0)
      return { draft: undefined, faults: unknown.map((name) => `The rows have no field "${name}".`) };
    const findings = lint(set);
    return {
      draft: { yaml, findings, cannotJudge },
      faults: findings.map(({ message, better }) => `${message} ${better}`),
    };
  } catch (error) {
    if (!(error instanceof QuestionFileError)) throw error;
    return { draft: undefined, faults: error.problems.map(({ message }) => message) };
  }
}
