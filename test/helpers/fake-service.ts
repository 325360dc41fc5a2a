import { hash } from 'node:crypto';
import { createServer, type IncomingHttpHeaders, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { TokenBucket } from './token-bucket.js';

export interface Call {
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  readonly body: any;
  /** How often this very body has come, this time included. */
  readonly attempt: number;
  readonly at: number;
}

/** One question about one row, whether it came alone or in a pack. */
export interface Asked {
  readonly model: string;
  readonly state: any;
  /** The state as text. */
  readonly text: string;
  readonly key: string;
  readonly question: any;
  readonly isPacked: boolean;
}

export type Reply = { status: number; body?: unknown; headers?: Record<string, string> } | 'hang' | 'stall' | 'drop';

export const KEY = 'secret-key-1234';
export const PRICE_PER_TOKEN = 0.042e-6;

const listing = (refId: string, type: string, classifies: unknown, enabled = true): object => ({
  refId,
  model_type: type,
  enabled,
  input_cost: 0.000042,
  output_cost: type === 'chat' ? 0.0002 : 0,
  metadata: { supports_classify: classifies },
});

/** A decision and chat service on loopback, with Orq's and TypeSafe's routes. Its answers depend on the row alone. */
export class FakeService {
  url = '';
  readonly calls: Call[] = [];
  /** Each question that was answered, and so paid for. */
  readonly bought: Asked[] = [];
  readonly totals = { requests: 0, answered: 0, throttled: 0, tokens: 0, mostInFlight: 0 };
  /** False for long runs, which keep only the totals. */
  isRecording = true;
  latencyMs: number | ((call: Call) => number) = 0;
  readonly requestLimit = new TokenBucket();
  readonly tokenLimit = new TokenBucket();
  version = 'jev-1.13.0';
  mostTokens = 32_768;
  catalogue: unknown = [
    listing('typesafe/jev-latest', 'classify', true),
    ...['one', 'two', 'three', 'four', 'five'].map((name) => listing(`judge/${name}`, 'classify', true)),
    listing('judge/chat', 'chat', false),
    listing('judge/off', 'classify', true, false),
  ];
  /** Replaces the reply to a request that is not for the catalogue. */
  reply: (call: Call) => Reply | undefined | Promise<Reply | undefined> = () => undefined;
  /** Replaces one answer. For a chat model it gives the verdict. Null leaves the answer out. */
  answer: (asked: Asked) => unknown = () => undefined;
  readonly #server: Server;
  readonly #attempts = new Map<string, number>();
  #inFlight = 0;

  constructor() {
    this.#server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
      const chunks: Buffer[] = [];
      request.on('data', (chunk: Buffer) => chunks.push(chunk));
      request.on(
        'end',
        () => void this.#handle(request.url ?? '', request.headers, Buffer.concat(chunks).toString(), response),
      );
    });
  }

  /** The variables that point classifyq at it. */
  get env(): Record<string, string> {
    const { url } = this;
    return {
      ORQ_BASE_URL: url,
      ORQ_API_KEY: KEY,
      TYPESAFE_BASE_URL: url,
      TYPESAFE_API_KEY: KEY,
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: KEY,
      NO_PROXY: '127.0.0.1',
    };
  }

  /** The questions that were paid for more than once. */
  get boughtTwice(): number {
    return (
      this.bought.length -
      new Set(this.bought.map(({ model, text, key, isPacked }) => `${model} ${key} ${isPacked} ${text}`)).size
    );
  }

  async listen(port = 0): Promise<this> {
    await new Promise<void>((done) => this.#server.listen(port, '127.0.0.1', 2048, done));
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #handle(path: string, headers: IncomingHttpHeaders, text: string, response: ServerResponse): Promise<void> {
    if (headers.authorization !== `Bearer ${KEY}`)
      return send(response, refusal(401, `${headers.authorization} is not a key`));
    if (path === '/v2/models') return send(response, { status: this.catalogue ? 200 : 500, body: this.catalogue });
    if (path === '/v1/models')
      return send(response, { status: 200, body: { models: [{ name: 'jev-latest' }], data: [{ id: 'small' }] } });
    const attempt = (this.#attempts.get(text) ?? 0) + 1;
    const call = { path, headers, text, body: JSON.parse(text), attempt, at: performance.now() };
    this.totals.requests++;
    if (this.isRecording) {
      this.#attempts.set(text, attempt);
      this.calls.push(call);
    }
    const tokens =
      260 + tokensOf(call.body.state ?? call.body.messages) + tokensOf(Object.values(call.body.questions ?? {}));
    if (!this.requestLimit.has(1, call.at) || !this.tokenLimit.has(tokens, call.at)) {
      this.totals.throttled++;
      return send(response, { ...refusal(429, 'Slow down'), headers: { 'retry-after': '1' } });
    }
    this.requestLimit.take(1);
    this.tokenLimit.take(tokens);

    this.totals.mostInFlight = Math.max(this.totals.mostInFlight, ++this.#inFlight);
    const latency = typeof this.latencyMs === 'number' ? this.latencyMs : this.latencyMs(call);
    if (latency > 0) await sleep(latency, undefined, { ref: false });
    const reply = (await this.reply(call)) ?? this.#answered(call, tokens);
    this.#inFlight--;
    send(response, reply);
  }

  #answered({ path, body }: Call, tokens: number): Reply {
    if (tokensOf(body.state ?? '') > this.mostTokens) return refusal(400, 'max_tokens_exceeded');
    this.totals.answered++;
    this.totals.tokens += tokens;
    if (path.endsWith('/chat/completions')) {
      const message = { content: JSON.stringify(this.#verdicts(body)) };
      return {
        status: 200,
        body: { model: body.model, choices: [{ message }], usage: { prompt_tokens: tokens, completion_tokens: 30 } },
      };
    }
    const answers = Object.entries<any>(body.questions).map(([wireKey, question]) => {
      const item = /\bitem_\d+/.exec(question.instructions)?.[0];
      const state = item ? body.state[item] : body.state;
      const key = item ? wireKey.slice(item.length + 1) : wireKey;
      const asked = { model: body.model, state, text: textOf(state), key, question, isPacked: item !== undefined };
      return [wireKey, this.#buy(asked) ?? undefined];
    });
    const isOrq = path.startsWith('/v3');
    const usage = { input_tokens: tokens, output_tokens: 20, ...(isOrq && { total_cost: tokens * PRICE_PER_TOKEN }) };
    const model = body.model === 'jev-latest' ? this.version : body.model;
    return { status: 200, body: { model, answers: Object.fromEntries(answers), usage } };
  }

  #verdicts({ model, messages, response_format: format }: any): object {
    const state = JSON.parse(messages[1].content.slice('<row>'.length, -'</row>'.length));
    const verdicts = Object.entries<any>(format.json_schema.schema.properties).map(([key, { properties }]) => {
      const asked = { model, state, text: textOf(state), key, question: properties.verdict, isPacked: false };
      const verdict = this.#buy(asked, () => properties.verdict.enum?.[0] ?? true);
      return [key, { explanation: `The row says ${asked.text}.`, verdict }];
    });
    return Object.fromEntries(verdicts);
  }

  #buy(asked: Asked, usual: (asked: Asked) => unknown = usualAnswer): unknown {
    if (this.isRecording) this.bought.push(asked);
    const scripted = this.answer(asked);
    return scripted === undefined ? usual(asked) : scripted;
  }
}

export function refusal(status: number, message: string, code?: string): Reply & object {
  return { status, body: { error: { message, code } } };
}

export function noul(probability: number): object {
  return { type: 'noul', noul: probability };
}

/** A choice or a score with these probabilities, in the order of the question's criteria. */
export function spread({ type, criteria }: any, shares: readonly number[]): object {
  const names = Object.keys(criteria);
  const probabilities = Object.fromEntries(names.map((name, at) => [name, shares[at] ?? 0]));
  const top = Math.max(...shares);
  if (type === 'choice') return { type, choice: names[shares.indexOf(top)], probabilities, confidence: top };
  const score = Number(shares.reduce((sum, share, level) => sum + share * level, 0).toFixed(2));
  return { type, score, probabilities, legend: { ...criteria }, confidence: top };
}

export function certain(question: any, label: string): object {
  return spread(
    question,
    Object.keys(question.criteria).map((name) => Number(name === label)),
  );
}

function usualAnswer({ text, question }: Asked): object {
  const luck = Number.parseInt(hash('md5', text + question.type).slice(0, 6), 16);
  if (question.type === 'noul') return noul((luck % 101) / 100);
  const { length } = Object.keys(question.criteria);
  return spread(
    question,
    Array.from({ length }, (_, at) => (at === luck % length ? 0.8 : at === (luck + 1) % length ? 0.2 : 0)),
  );
}

function send(response: ServerResponse, reply: Reply): void {
  if (reply === 'hang') return;
  if (reply === 'drop') return void response.destroy();
  if (reply === 'stall') return void response.writeHead(200).write('{');
  response
    .writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers })
    .end(textOf(reply.body ?? ''));
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function tokensOf(value: unknown): number {
  return Math.ceil(textOf(value).length / 4);
}
