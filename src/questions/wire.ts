import type { WireQuestion } from '../run/model.js';
import { placeholdersIn, pointAtFields } from './placeholders.js';
import type { ChatSettings, Question } from './question.js';

/** What a pair's two fields are called on the wire, so that their own names give nothing away. */
export const PAIR_NAMES = { a: 'option_a', b: 'option_b' } as const;

/** The question as a model sees it. */
export function toWire(question: Question): WireQuestion {
  const { key, kind, pair, notApplicable } = question;
  const rename = renamerOf(question);
  const options = [...question.options];
  if (notApplicable !== undefined) options.push({ name: String(options.length), description: notApplicable });
  const named = [question.instructions, ...options.map(({ description }) => description)].flatMap(placeholdersIn);
  return {
    key,
    type: kind === 'pairwise' ? 'choice' : kind,
    instructions: pointAtFields(question.instructions, rename),
    options: options.map(({ name, description }) => ({
      name: pointAtFields(name),
      description: description === null ? null : pointAtFields(description, rename),
    })),
    fields: [...named.map(rename), ...(pair ? [PAIR_NAMES.a, PAIR_NAMES.b] : [])],
  };
}

/** The question's settings as a prompted model sees them. */
export function chatToWire(question: Question): ChatSettings {
  const chat = { ...question.chat };
  for (const name of ['prompt', 'system_prompt'] as const) {
    if (chat[name]) chat[name] = pointAtFields(chat[name], renamerOf(question));
  }
  return chat;
}

function renamerOf({ pair }: Question): (name: string) => string {
  return (name) => (name === pair?.a ? PAIR_NAMES.a : name === pair?.b ? PAIR_NAMES.b : name);
}
