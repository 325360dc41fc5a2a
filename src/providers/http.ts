import type { Dispatcher } from 'undici';
import type { Env } from '../env.js';
import { codeOf, messageOf, UsageError } from '../errors.js';
import type { Failure } from '../run/model.js';

export type Headers = Readonly<Record<string, string | string[] | undefined>>;

export interface Reply {
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;
}

export interface Call {
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  /** Without one, the call is a GET. */
  readonly body?: string;
  /** For the whole exchange, the reply's body included. */
  readonly timeoutMs: number;
}

const MAX_REPLY_BYTES = 2 ** 26;
const NEVER_CONNECTED = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E\w+UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|SSL|TLS/;

/** The one keep-alive connection pool of a run. It honours `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
export class Http {
  readonly #env: Env;
  #dispatcher: Promise<Dispatcher> | undefined;

  constructor(env: Env) {
    this.#env = env;
  }

  dispatcher(): Promise<Dispatcher> {
    this.#dispatcher ??= openDispatcher(this.#env);
    return this.#dispatcher;
  }

  /** Never rejects. It uses undici's lowest layer, because `fetch` and body streams cost more CPU than all else in a row. */
  async send({ url, headers, body, timeoutMs }: Call): Promise<Reply | Failure> {
    const dispatcher = await this.dispatcher();
    return new Promise((resolve) => {
      const chunks: Buffer[] = [];
      let size = 0;
      let head: Omit<Reply, 'text'>;
      let exchange: Dispatcher.DispatchController | undefined;
      let isLate = false;
      const timer = setTimeout(() => {
        isLate = true;
        resolve(timeoutFailure(timeoutMs));
        exchange?.abort(new Error('too late'));
      }, timeoutMs);
      dispatcher.dispatch(
        { origin: url.origin, path: url.pathname + url.search, method: body ? 'POST' : 'GET', headers, body },
        {
          onRequestStart(controller) {
            exchange = controller;
            if (isLate) controller.abort(new Error('too late'));
          },
          onResponseStart(_, status, replyHeaders) {
            head = { status, headers: replyHeaders };
          },
          onResponseData(controller, chunk) {
            chunks.push(chunk);
            size += chunk.length;
            if (size > MAX_REPLY_BYTES) controller.abort(new Error('the reply is over 64 MB'));
          },
          onResponseEnd() {
            clearTimeout(timer);
            const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
            resolve({ status: head.status, headers: head.headers, text: bytes.toString() });
          },
          onResponseError(_, error) {
            clearTimeout(timer);
            resolve(connectionFailure(error, url));
          },
        },
      );
    });
  }

  /** Cuts whatever is still in flight. */
  async close(): Promise<void> {
    await this.#dispatcher?.then((dispatcher) => dispatcher.destroy()).catch(() => {});
  }
}

async function openDispatcher(env: Env): Promise<Dispatcher> {
  const read = (name: string): string => env[name.toLowerCase()] || env[name] || '';
  const [httpProxy, httpsProxy] = ['HTTP_PROXY', 'HTTPS_PROXY'].map((name) => {
    const url = read(name);
    if (!url || (/^(?:https?|socks5?):\/\//i.test(url) && URL.canParse(url))) return url;
    throw new UsageError(`${name} must be a URL, such as http://proxy.example.com:8080.`);
  });
  // The whole of undici takes longer to load than all of classifyq, but only it gives a proxy's client `connect`.
  if (httpProxy || httpsProxy) await import('undici');
  const { default: EnvHttpProxyAgent } = await import('undici/lib/dispatcher/env-http-proxy-agent.js');
  return new EnvHttpProxyAgent({ httpProxy, httpsProxy, noProxy: read('NO_PROXY'), headersTimeout: 0, bodyTimeout: 0 });
}

export function timeoutFailure(timeoutMs: number): Failure {
  return { kind: 'timeout', action: 'overloaded', message: `No complete reply within ${timeoutMs / 1000} s.` };
}

export function connectionFailure(error: unknown, url: URL): Failure {
  const cause = (error as Error).cause;
  if (cause instanceof Error && !codeOf(error)) return connectionFailure(cause, url);
  return {
    kind: 'api_connection',
    action: NEVER_CONNECTED.test(codeOf(error) ?? '') ? 'unreachable' : 'retry',
    message: `The connection to ${url.host} failed: ${messageOf(error) || codeOf(error)}.`,
  };
}
