import type { WireQuestion } from '../run/model.js';
import { type Dialect, entriesOf, fieldsOf, type Listing, type Service, usageOf } from './service.js';

const decisions: Dialect = {
  encode(model, { state, questions }) {
    const input = state[0] === '"' ? state : JSON.stringify(state);
    return `{"model":${JSON.stringify(model)},"input":${input},"questions":${JSON.stringify(questions.map(toQuestion))}}`;
  },

  decode(body, { questions }) {
    const answers = Array.isArray(body.answers) ? body.answers.map(fieldsOf) : [];
    const usage = fieldsOf(body.usage);
    return {
      answers: questions.map(({ key }, at) => (answers[at]?.name === key ? toAnswer(answers[at]) : undefined)),
      usage: usageOf(usage.input_tokens, usage.output_tokens, undefined),
    };
  },
};

const connection = {
  keyVariable: 'OPENAI_API_KEY',
  baseVariable: 'OPENAI_BASE_URL',
  defaultBase: 'https://api.openai.com/v1',
  catalogue: { path: '/models', read: (body: unknown) => entriesOf(fieldsOf(body).data)?.map(toListing) },
};

export const openai: Service = {
  ...connection,
  name: 'OpenAI',
  decisions: { path: '/decisions', dialect: decisions },
  maxQuestions: 400,
};

export const chatServer: Service = {
  ...connection,
  name: 'the chat server',
  isSelfHostable: true,
  chatPath: '',
  maxQuestions: 50,
};

function toQuestion({ key: name, type, instructions, options }: WireQuestion): object {
  if (type === 'noul') {
    const sides = options.map((side) => `${side.name === 'true' ? 'Yes' : 'No'} means: ${side.description}`);
    return { type: 'predicate', name, instructions: [instructions, ...sides].join('\n') };
  }
  if (type === 'score') {
    return { type, name, instructions, levels: options.map(({ description }) => ({ label: description })) };
  }
  const choices = options.map((option) => ({ value: option.name, description: option.description ?? undefined }));
  return { type, name, instructions, choices };
}

function toAnswer({ name: _name, probability, probabilities, ...rest }: Record<string, unknown>): object {
  if (rest.type === 'predicate') return { ...rest, type: 'noul', noul: probability };
  const entries = entriesOf(probabilities)?.map((entry) => [String(entry.value), entry.probability]);
  return entries ? { ...rest, probabilities: Object.fromEntries(entries) } : rest;
}

// The list says nothing of what a model can do, so its name has to.
function toListing({ id }: Record<string, unknown>): Listing {
  const name = String(id);
  if (/embed/.test(name)) return { id: name, kinds: ['embedding'], enabled: true };
  if (/tts|whisper|transcribe|image|dall-e|moderation|realtime|sora/.test(name))
    return { id: name, kinds: [], enabled: true };
  return { id: name, kinds: name === 'gpt-6-luna' ? ['classify', 'chat'] : ['chat'], enabled: true };
}
