import {
  type Failure,
  FREE,
  failed,
  type Model,
  type Outcome,
  type RawAnswer,
  type Request,
  type Result,
  UNKNOWN_USAGE,
} from '../run/model.js';
import { costAt, type Price } from '../run/seat.js';
import { faultOf } from './check-answer.js';
import type { Http, Reply } from './http.js';
import { parseObject } from './service.js';
import { statusFailure, withoutKey } from './status.js';
import { headersOf, type Target } from './target.js';

export interface ProviderOptions {
  readonly http: Http;
  readonly timeoutMs: number;
  readonly price: Price | undefined;
}

const NOT_JSON: Failure = { kind: 'parse', action: 'fail', message: 'The reply is not a JSON object.' };
const CUT: Failure = { kind: 'api_status', action: 'too_long', message: 'The server read only a part of the row.' };

/** A hosted model: one attempt for each ask. */
export async function provider(target: Target, { http, timeoutMs, price }: ProviderOptions): Promise<Model> {
  const { url, dialect, model } = target;
  const headers = headersOf(target);
  const send =
    target.route === 'chat'
      ? await (await import('./chat-client.js')).chatSender(http, target)
      : (body: string) => http.send({ url, headers, body, timeoutMs });

  async function ask(request: Request): Promise<Outcome> {
    const reply = await send(dialect.encode(model, request), timeoutMs);
    // A request that may have arrived may have been billed.
    if (!('status' in reply)) return failed(request, reply, reply.action === 'unreachable' ? FREE : UNKNOWN_USAGE);
    if (reply.status >= 200 && reply.status < 300) return readReply(reply, request, target, price);
    const failure = statusFailure(reply, target);
    const refused = request.questions.findIndex(({ key }) =>
      failure.message.includes(`refused to answer question "${key}"`),
    );
    return refused < 0 ? failed(request, failure) : askWithout(refused, request);
  }

  // OpenRouter reports one refused question as a 502, and drops the other answers.
  async function askWithout(refused: number, request: Request): Promise<Outcome> {
    const questions = request.questions.toSpliced(refused, 1);
    const others = questions.length > 0 ? await ask({ ...request, questions }) : { results: [], usage: FREE };
    if ('failure' in others && others.failure) return failed(request, others.failure, others.usage);
    return { ...others, results: others.results.toSpliced(refused, 0, { answer: { type: 'refusal' }, model }) };
  }

  return { ask, capacity: () => 1 };
}

function readReply(reply: Reply, request: Request, target: Target, price: Price | undefined): Outcome {
  const body = parseObject(reply.text);
  if (!body) return failed(request, NOT_JSON, UNKNOWN_USAGE);
  const { answers, usage, fault, cut } = target.dialect.decode(body, request);
  const model = typeof body.model === 'string' && body.model ? body.model : target.model;
  const results = request.questions.map((question, at): Result => {
    if (cut?.includes(question.key)) return { failure: CUT };
    const why = fault ?? faultOf(question, answers[at]);
    if (why === undefined) return { answer: answers[at] as RawAnswer, model };
    const message = withoutKey(`The answer to ${question.key} cannot be used: ${why}.`, target);
    return { failure: { kind: 'parse', action: 'fail', message } };
  });
  if (usage && price) usage.cost ??= costAt(price, usage.input_tokens, usage.output_tokens);
  return { results, usage: usage ?? UNKNOWN_USAGE };
}
