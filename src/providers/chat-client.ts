import OpenAI, { APIError, type ClientOptions } from 'openai';
import { fetch } from 'undici';
import type { Failure } from '../run/model.js';
import { connectionFailure, type Http, type Reply, timeoutFailure } from './http.js';
import type { Target } from './target.js';

/** Posts a chat completion's JSON text. Never rejects. */
export type ChatSender = (body: string, timeoutMs: number) => Promise<Reply | Failure>;

export async function chatSender(http: Http, { url, key, service }: Target): Promise<ChatSender> {
  const client = new OpenAI({
    baseURL: url.origin,
    // The client insists on a key, which a self-hosted server does not.
    apiKey: key ?? 'none',
    defaultHeaders: key ? {} : { authorization: null },
    // OpenAI's own account settings must not travel to another service.
    ...(service.keyVariable === 'OPENAI_API_KEY' ? {} : { organization: null, project: null }),
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: 'off',
    fetch: fetch as unknown as ClientOptions['fetch'],
    fetchOptions: { dispatcher: await http.dispatcher(), redirect: 'manual' } as ClientOptions['fetchOptions'],
  });
  return async (body, timeoutMs) => {
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), timeoutMs);
    try {
      const options = { body, headers: { 'content-type': 'application/json' }, signal: deadline.signal };
      const response = await client.post(url.pathname, options).asResponse();
      return { status: response.status, headers: Object.fromEntries(response.headers), text: await response.text() };
    } catch (error) {
      if (deadline.signal.aborted) return timeoutFailure(timeoutMs);
      if (!(error instanceof APIError) || error.status === undefined) return connectionFailure(error, url);
      const text = error.error ? JSON.stringify({ error: error.error }) : error.message.replace(/^\d+ /, '');
      return { status: error.status, headers: Object.fromEntries(error.headers ?? []), text };
    } finally {
      clearTimeout(timer);
    }
  };
}
