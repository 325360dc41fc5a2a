import OpenAI, { type ClientOptions } from 'openai';
import { fetch, type RequestInit } from 'undici';
import type { Failure } from '../run/model.js';
import { connectionFailure, type Http, type Reply, timeoutFailure } from './http.js';
import { headersOf, type Target } from './target.js';

/** Posts a chat completion's JSON text. Never rejects. */
export type ChatSender = (body: string, timeoutMs: number) => Promise<Reply | Failure>;

/** The client's own errors drop every body that is not in OpenAI's shape. */
class Client extends OpenAI {
  protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers): never {
    throw new ErrorReply({ status, headers: Object.fromEntries(headers), text: text ?? JSON.stringify(body) });
  }
}

class ErrorReply extends Error {
  constructor(readonly reply: Reply) {
    super();
  }
}

export async function chatSender(http: Http, target: Target): Promise<ChatSender> {
  const { url, key, service } = target;
  // The client makes headers of OpenAI's account settings and OPENAI_CUSTOM_HEADERS, which no other service may see.
  const ownHeaders = service.keyVariable === 'OPENAI_API_KEY' ? {} : { headers: headersOf(target) };
  const send = (address: string, init: RequestInit): unknown => fetch(address, { ...init, ...ownHeaders });
  const client = new Client({
    baseURL: url.origin,
    // The client insists on a key, which a self-hosted server does not.
    apiKey: key ?? 'none',
    defaultHeaders: key ? {} : { authorization: null },
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: 'off',
    fetch: send as unknown as ClientOptions['fetch'],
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
      return error instanceof ErrorReply ? error.reply : connectionFailure(error, url);
    } finally {
      clearTimeout(timer);
    }
  };
}
