import { hash } from 'node:crypto';
import type { Row } from '../../rows/row.js';
import { missingPart, storedResults } from '../cache/cached.js';
import { idsOf, stateKey } from '../cache/keys.js';
import type { Store } from '../cache/store.js';
import { type Errand, errandsOf } from '../groups.js';
import { tidyCost } from '../model.js';
import type { Settings } from '../options.js';
import { canPack } from '../pack/layout.js';
import { costAt } from '../seat.js';
import { requestTokens, textTokens } from '../tokens.js';
import { type Dispatch, DryPacker, type Rehearsal } from './rehearsal.js';

/** What `label` would do. Stand-ins, escalation and retries are not counted. */
export interface Estimate {
  rows: number;
  unreadable: number;
  /** Rows whose selected fields are all empty. */
  empty: number;
  /** Rows that are probably over a model's limit. */
  too_long: number;
  /** Each question counts once for each call that it takes. */
  answers: number;
  cached_answers: number;
  /** Answers that an identical earlier row will have bought. */
  repeated_answers: number;
  /** Answers from a local model, which costs nothing. Its cache is not looked at. */
  local_answers: number;
  requests: number;
  input_tokens: number;
  /** USD, or null when a model's price is unknown. */
  cost: number | null;
  /** At Jev's published limits, or under the caps given. */
  seconds: number;
}

const JEV = { requestsPerSecond: 80, tokensPerSecond: 100_000, latencySeconds: 0.43 } as const;
// A short explanation and a verdict.
const CHAT_OUTPUT_TOKENS = 60;

export async function estimate(
  { plan, batches }: Rehearsal,
  store: Store | undefined,
  settings: Settings,
): Promise<Estimate> {
  const { packSize, freshAfter, truncate = false, rate, concurrency = Number.POSITIVE_INFINITY } = settings;
  const counts = {
    rows: 0,
    unreadable: 0,
    empty: 0,
    too_long: 0,
    answers: 0,
    cached_answers: 0,
    repeated_answers: 0,
    local_answers: 0,
  };
  const spend = { requests: 0, input_tokens: 0, cost: 0 };
  const packer = new DryPacker(packSize);
  const seen = new SeenKeys();

  const send = ({ seat: { price, route }, request }: Dispatch): void => {
    const tokens = requestTokens(request);
    const output = route === 'chat' ? CHAT_OUTPUT_TOKENS * request.questions.length : 0;
    spend.requests++;
    spend.input_tokens += tokens;
    spend.cost += price ? costAt(price, tokens, output) : Number.NaN;
  };
  const hostedErrandsOf = (row: Row): Errand[] => {
    counts.rows++;
    const errands = row.error === undefined ? errandsOf(row, plan.first, truncate) : [];
    const fitting = errands.filter(
      ({ group, request }) =>
        truncate || textTokens(request.state) <= (group.seat.contextTokens ?? Number.POSITIVE_INFINITY),
    );
    if (errands.length === 0) counts[row.error === undefined ? 'empty' : 'unreadable']++;
    if (fitting.length < errands.length) counts.too_long++;
    for (const { group } of fitting) {
      counts.answers += group.calls.length;
      if (group.seat.route === 'local') counts.local_answers += group.calls.length;
    }
    return fitting.filter(({ group }) => group.seat.route !== 'local');
  };

  for await (const rows of batches) {
    const errands = rows.flatMap(hostedErrandsOf);
    const keys = errands.map(({ group, request }) => stateKey(group.seat, request));
    const stored = store?.find([...new Set(keys)]);
    errands.forEach(({ group: { seat }, request }, at) => {
      const key = keys[at] as string;
      const acceptsPacked = packSize !== undefined && canPack(seat);
      const missing = missingPart(
        request,
        storedResults(stored?.get(key) ?? [], request, { seat, freshAfter, acceptsPacked }),
      );
      counts.cached_answers += request.questions.length - (missing?.questions.length ?? 0);
      if (!missing) return;
      if (seen.add(`${key} ${seat.model} ${idsOf(request.questions)[0]}`))
        packer.add({ seat, request: missing }).forEach(send);
      else counts.repeated_answers += missing.questions.length;
    });
  }
  packer.end().forEach(send);

  const perSecond = Math.min(rate ?? JEV.requestsPerSecond, concurrency / JEV.latencySeconds);
  const seconds = Math.max(spend.requests / perSecond, spend.input_tokens / JEV.tokensPerSecond);
  return {
    ...counts,
    requests: spend.requests,
    input_tokens: Math.round(spend.input_tokens),
    cost: Number.isNaN(spend.cost) ? null : tidyCost(spend.cost),
    seconds: seconds > 0 ? seconds + JEV.latencySeconds : 0,
  };
}

/** A set of 48-bit digests, in several parts, because one Set holds only 16 million. */
class SeenKeys {
  readonly #parts = Array.from({ length: 64 }, () => new Set<number>());

  /** Whether the key is new. */
  add(key: string): boolean {
    const digest = hash('sha1', key, 'hex');
    const part = this.#parts[Number.parseInt(digest.slice(-2), 16) % 64] as Set<number>;
    return part.size < part.add(Number.parseInt(digest.slice(0, 12), 16)).size;
  }
}
