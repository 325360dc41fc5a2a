import { statSync } from 'node:fs';
import type { Env } from '../../env.js';
import { ageInMs } from '../options.js';
import { FORMAT_VERSION, Store, storePath } from './store.js';

export interface UpkeepOptions {
  /** @default CLASSIFYQ_CACHE_DIR, else the user's cache folder */
  cacheDir?: string | undefined;
  env?: Env | undefined;
}

export interface CacheInfo {
  path: string;
  format: number;
  bytes: number;
  answers: number;
  /** `version` is the one that the service reported. Dates are ISO text. */
  models: { model: string; version: string; answers: number; oldest: string; newest: string }[];
}

const ANSWER_COUNT = "total(length(questions) - length(replace(questions, ',', '')) + 1)";
// An entry is superseded when each of its questions has a newer answer that serves every run it would serve.
const SUPERSEDED = `not exists (
  select 1 from json_each('["' || replace(replies.questions, ',', '","') || '"]') where not exists (
    select 1 from replies as newer
    where newer.state = replies.state and newer.model = replies.model and newer.reported = replies.reported
      and newer.packed <= replies.packed and newer.rowid > replies.rowid and instr(newer.questions, value)))`;

export async function cacheInfo(options: UpkeepOptions = {}): Promise<CacheInfo> {
  const path = storePath(options);
  const sql = `select model, reported, ${ANSWER_COUNT}, min(bought), max(bought) from replies group by 1, 2 order by 3 desc`;
  const rows = (await withStore(path, (store) => store.query(sql))) ?? [];
  const models = (rows as [string, string, number, number, number][]).map(
    ([model, version, answers, oldest, newest]) => ({
      model,
      version,
      answers,
      oldest: new Date(oldest).toISOString(),
      newest: new Date(newest).toISOString(),
    }),
  );
  return {
    path,
    format: FORMAT_VERSION,
    bytes: statSync(path, { throwIfNoEntry: false })?.size ?? 0,
    answers: models.reduce((sum, { answers }) => sum + answers, 0),
    models,
  };
}

/** Removes answers that newer ones replaced, and those older than an age such as `90d`. Gives the number removed. */
export async function pruneCache({
  olderThan,
  ...options
}: UpkeepOptions & { olderThan?: string | undefined } = {}): Promise<number> {
  const cutOff = olderThan === undefined ? 0 : Date.now() - ageInMs('--older-than', olderThan);
  return remove(options, `delete from replies where bought < ${cutOff} or ${SUPERSEDED}`);
}

/** Removes every answer, and gives their number. Downloaded models stay. */
export function clearCache(options: UpkeepOptions = {}): Promise<number> {
  return remove(options, 'delete from replies; delete from notes');
}

async function remove(options: UpkeepOptions, sql: string): Promise<number> {
  const removed = await withStore(storePath(options), (store) => {
    const count = (): number => store.query(`select ${ANSWER_COUNT} from replies`)[0]?.[0] as number;
    store.execute('begin immediate');
    const before = count();
    store.execute(sql);
    const after = count();
    store.execute(after < before ? 'commit; vacuum' : 'commit');
    return before - after;
  });
  return removed ?? 0;
}

async function withStore<T>(path: string, work: (store: Store) => T): Promise<T | undefined> {
  const store = await Store.openIfPresent(path);
  try {
    return store && work(store);
  } finally {
    store?.close();
  }
}
