import { randomUUID } from 'node:crypto';
import { plural } from '../../text.js';
import { entryOf } from '../cache/cached.js';
import type { Entry, Store } from '../cache/store.js';
import type { Notify } from '../options.js';
import { isUnanswered, resultsOfRow } from '../pack/layout.js';
import type { Link } from './link.js';
import type { Form, Report, Ticket } from './protocol.js';

const REGISTRY_NOTE = 'queue registry';
// The default --timeout of a request in flight.
const LANDING_MS = 60_000;

/** The set of the lanes whose answers belong in this cache. */
export function registryOf(link: Link, store: Store): string {
  if (store.note(REGISTRY_NOTE) === undefined) store.setNote(REGISTRY_NOTE, randomUUID());
  return link.key(`lanes:${store.note(REGISTRY_NOTE) as string}`);
}

/** Moves into the cache what workers answered for runs that are gone. From there on, the cache's rules apply to it. */
export async function collectLeftovers(link: Link, registry: string, store: Store, notify: Notify): Promise<void> {
  const lanes = await link.redis.smembers(registry);
  const counts = lanes.map(async (lane) => {
    if (await link.isAttended(lane)) return 0;
    const slow = setTimeout(() => notify('Waiting for the requests of an earlier run to land.', 'info'), 2000).unref();
    await link.poll({ kind: 'end', lane }, LANDING_MS).finally(() => clearTimeout(slow));
    const { rows, reports } = link.keysOf(lane);
    const entries = entriesOf(await link.redis.hgetall(rows), await link.redis.hvals(reports));
    if (entries.length > 0) store.add(entries);
    await dropLane(link, registry, lane);
    return entries.length;
  });
  const count = (await Promise.all(counts)).reduce((sum, each) => sum + each, 0);
  if (count > 0) notify(`Collected ${plural(count, 'answer')} that workers finished for an earlier run.`, 'info');
}

export async function dropLane(link: Link, registry: string, lane: string): Promise<void> {
  const { rows, reports } = link.keysOf(lane);
  await link.transact((commands) => commands.del(rows, reports).srem(registry, lane));
  await link.dropJobs(lane);
}

function entriesOf(rows: Record<string, string>, reports: readonly string[]): Entry[] {
  return reports.flatMap((json) => {
    const { id, results, boughtAt } = JSON.parse(json) as Report;
    if (!rows[id]) return [];
    const [form, state, cacheKeys] = JSON.parse(rows[id]) as Ticket;
    const { seat, rowQuestions, questions: asked } = JSON.parse(rows[form] as string) as Form;
    const questions = rowQuestions ?? asked;
    return cacheKeys.flatMap((key, at) => {
      const own = rowQuestions ? resultsOfRow(results, at, questions.length) : results;
      // A row that its pack spoiled would have been asked again.
      if (rowQuestions && own.some(isUnanswered)) return [];
      const entry = entryOf(key, { state, questions }, { results: own }, seat, boughtAt);
      return entry ? [entry] : [];
    });
  });
}
