import type { Failure } from '../run/model.js';
import { sleep } from '../run/sleep.js';
import type { Http } from './http.js';
import type { Listing } from './service.js';
import { statusFailure } from './status.js';
import { type Account, headersOf } from './target.js';

export type CatalogueFailure = Failure & { readonly status?: number };

const TIMEOUT_MS = 8000;

export async function fetchCatalogue(
  http: Http,
  account: Account,
  isLastTry = false,
): Promise<Listing[] | CatalogueFailure> {
  const { catalogue } = account.service;
  const url = new URL(account.base + (catalogue?.path ?? ''));
  const reply = await http.send({ url, headers: headersOf(account), timeoutMs: TIMEOUT_MS });
  if ('status' in reply && reply.status === 200) {
    const noList: Failure = { kind: 'parse', action: 'fail', message: 'The reply is not a list of models.' };
    try {
      return catalogue?.read(JSON.parse(reply.text)) ?? noList;
    } catch {
      return noList;
    }
  }
  const failure = 'status' in reply ? { ...statusFailure(reply, account), status: reply.status } : reply;
  if (isLastTry || failure.kind === 'timeout' || !['retry', 'overloaded'].includes(failure.action)) return failure;
  await sleep(300);
  return fetchCatalogue(http, account, true);
}
