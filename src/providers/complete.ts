import { type Env, variable } from '../env.js';
import { StoppedError, UsageError } from '../errors.js';
import { Halt } from '../run/halt.js';
import { FREE, failed, type Model } from '../run/model.js';
import { retrying } from '../run/pace/retry.js';
import { type Completion, readCompletion } from './chat.js';
import { Http } from './http.js';
import { JEV } from './known-models.js';
import { parseObject } from './service.js';
import { statusFailure } from './status.js';
import { hostedModel, isLocal, requireKey, routesOf, type Target, targetOf } from './target.js';

export interface Message {
  readonly role: 'system' | 'user' | 'assistant';
  readonly content: string;
}

const DEFAULT_CHAT_MODEL = 'gpt-5.6-luna';
const TIMEOUT_MS = 180_000;

/** The chat model with this id, or else a default one on the first service that is set up. */
export function chatTarget(id: string | undefined, env: Env): Target {
  const fallback = variable(env, 'ORQ_API_KEY')
    ? `openai/${DEFAULT_CHAT_MODEL}`
    : (variable(env, 'OPENAI_API_KEY') ?? variable(env, 'OPENAI_BASE_URL')) && `chat:${DEFAULT_CHAT_MODEL}`;
  const model = id ?? fallback;
  if (!model)
    throw new UsageError(
      'No chat model to ask. Set ORQ_API_KEY or OPENAI_API_KEY, or set OPENAI_BASE_URL and add -m chat:MODEL.',
    );
  const hosted = isLocal(model) ? undefined : hostedModel({ model }, env);
  if (!hosted || !routesOf(hosted.service).includes('chat') || JEV.test(hosted.model)) {
    throw new UsageError(
      `${model} cannot write text. Use chat:MODEL, or a model that \`classifyq models --kind chat\` lists.`,
    );
  }
  requireKey(hosted);
  return targetOf(hosted, 'chat');
}

/** One chat completion that follows a JSON schema. */
export async function complete(
  target: Target,
  env: Env,
  messages: readonly Message[],
  schema: object,
): Promise<Completion> {
  const http = new Http(env);
  const send = await (await import('./chat-client.js')).chatSender(http, target);
  const format = { type: 'json_schema', json_schema: { name: 'form', strict: true, schema } };
  let text = '';
  const attempt: Model = {
    async ask(request) {
      const reply = await send(JSON.stringify({ model: target.model, messages, response_format: format }), TIMEOUT_MS);
      if (!('status' in reply) || reply.status >= 300)
        return failed(request, 'status' in reply ? statusFailure(reply, target) : reply);
      text = reply.text;
      return { results: [], usage: FREE };
    },
    capacity: () => 1,
  };
  const halt = new Halt();
  const patient = retrying(attempt, {
    attempts: 3,
    backoffMs: 1000,
    halt,
    health: undefined,
    probe: undefined,
    notify() {},
  });
  const { failure } = await patient.ask({ state: '', questions: [] }).finally(() => http.close());
  if (failure) throw new StoppedError((halt.failure ?? failure).message);
  return readCompletion(parseObject(text) ?? {});
}
