import { objectJson } from '../rows/exact-json.js';
import type { WireQuestion } from '../run/model.js';
import { type Dialect, fieldsOf, usageOf } from './service.js';

const questionTexts = new WeakMap<WireQuestion, string>();

/** TypeSafe's protocol, which Orq, the gateways and self-hosted servers speak too. */
export const systemOne: Dialect = {
  encode(model, { state, questions }) {
    const members = questions.map((question) => [question.key, questionJson(question)] as const);
    return `{"model":${JSON.stringify(model)},"state":${state},"questions":${objectJson(members)}}`;
  },

  decode(body, { questions }) {
    const answers = fieldsOf(body.answers);
    const usage = fieldsOf(body.usage);
    const cost = usage.total_cost ?? usage.cost ?? fieldsOf(fieldsOf(body.provider_metadata).gateway).cost;
    const named = Array.isArray(usage.truncated_questions) ? (usage.truncated_questions as string[]) : [];
    return {
      answers: questions.map(({ key }) => (Object.hasOwn(answers, key) ? answers[key] : undefined)),
      usage: usageOf(usage.input_tokens, usage.output_tokens, cost),
      cut: named.length === 0 && usage.truncated === true ? questions.map(({ key }) => key) : named,
    };
  },
};

/** A question's exact text on the wire, without its key. */
export function questionJson(question: WireQuestion): string {
  let json = questionTexts.get(question);
  if (json === undefined) {
    json = `{"type":"${question.type}","instructions":${JSON.stringify(question.instructions)}${criteriaJson(question)}}`;
    questionTexts.set(question, json);
  }
  return json;
}

function criteriaJson({ type, options }: WireQuestion): string {
  if (options.length === 0) return '';
  if (type === 'score') return `,"criteria":${JSON.stringify(options.map(({ description }) => description))}`;
  const members = options.map(({ name, description }) => [name, JSON.stringify(description)] as const);
  // Several servers refuse a yes/no that describes one side only.
  if (type === 'noul' && members.length === 1) members.push([String(options[0]?.name !== 'true'), '"otherwise"']);
  return `,"criteria":${objectJson(members)}`;
}
