import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import type Libsql from 'libsql';
import { type Env, variable } from '../../env.js';
import { ClassifyqError, codeOf, messageOf, StoppedError, UsageError } from '../../errors.js';
import { userCacheFolder } from '../cache-folder.js';
import { sleep } from '../sleep.js';

/** The answers that one request brought. */
export type Entry = [
  /** A hash of the endpoint and the state. */
  state: string,
  model: string,
  /** The version that the service reported. */
  reported: string,
  packed: 0 | 1,
  bought: number,
  /** The questions' hashes, joined by commas. */
  questions: string,
  /** One for each question. A prompted model's are sealed into one text. */
  answers: unknown,
];

/** Small facts that outlive a run. */
export interface Notes {
  note(key: string): unknown;
  setNote(key: string, value: unknown): void;
}

export const FORMAT_VERSION = 1;
const APPLICATION_ID = 0x636c7371;
const SCHEMA = `
  create table if not exists replies (state text, model text, reported text, packed integer, bought integer, questions text, answers text);
  create index if not exists replies_by_state on replies (state);
  create table if not exists notes (key text primary key, value text);
  pragma application_id = ${APPLICATION_ID};
  pragma user_version = ${FORMAT_VERSION};`;

export function storePath({
  cacheDir,
  env = process.env,
}: {
  cacheDir?: string | undefined;
  env?: Env | undefined;
}): string {
  return resolve(join(cacheDir || (variable(env, 'CLASSIFYQ_CACHE_DIR') ?? userCacheFolder()), 'answers.db'));
}

/** The SQLite file that holds paid answers. Several processes may use it at once. */
export class Store implements Notes {
  readonly #database: Libsql.Database;
  readonly #find: Libsql.Statement;
  readonly #add: Libsql.Statement;

  private constructor(database: Libsql.Database) {
    this.#database = database;
    // One text each way, because every value that crosses into the native library costs as much as a lookup.
    this.#find = database
      .prepare(`
        select '[' || group_concat(rtrim(json_array(state, model, reported, packed, bought, questions), ']') || ',' || answers || ']') || ']'
        from json_each(?) join replies on state = value`)
      .raw();
    this.#add = database.prepare(`
      insert into replies
      select value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value -> 6 from json_each(?)`);
  }

  /** Without a path, a store that disappears when it is closed. */
  static async open(path: string | undefined): Promise<Store> {
    // Loaded only when a cache is opened, and with require, because an import would also start Node's ES module loader.
    const Database = createRequire(import.meta.url)('libsql') as typeof Libsql;
    for (let tries = 1; ; tries++) {
      let database: Libsql.Database | undefined;
      try {
        if (path) createPrivately(path);
        database = new Database(path ?? '');
        prepare(database, path ?? '');
        return new Store(database);
      } catch (error) {
        database?.close();
        // The switch to WAL does not wait for a process that is making the same file.
        if (codeOf(error) !== 'SQLITE_BUSY' || tries === 20) throw whyUnusable(error, path ?? '');
        await sleep(Math.random() * 100);
      }
    }
  }

  static async openIfPresent(path: string): Promise<Store | undefined> {
    return existsSync(path) ? Store.open(path) : undefined;
  }

  find(states: readonly string[]): Map<string, Entry[]> {
    const [json] = this.#find.get(JSON.stringify(states)) as [string | null];
    const found = new Map<string, Entry[]>();
    for (const entry of json ? (JSON.parse(json) as Entry[]) : []) {
      if (!found.get(entry[0])?.push(entry)) found.set(entry[0], [entry]);
    }
    return found;
  }

  /** One transaction. When it returns, the entries survive the death of this process. */
  add(entries: readonly Entry[]): void {
    this.#add.run(JSON.stringify(entries));
  }

  note(key: string): unknown {
    const [[json] = []] = this.query('select value from notes where key = ?', key);
    return typeof json === 'string' ? JSON.parse(json) : undefined;
  }

  setNote(key: string, value: unknown): void {
    this.#database.prepare('insert or replace into notes values (?, ?)').run(key, JSON.stringify(value));
  }

  query(sql: string, ...values: unknown[]): unknown[][] {
    return this.#database.prepare(sql).raw().all(values) as unknown[][];
  }

  execute(sql: string): void {
    this.#database.exec(sql);
  }

  close(): void {
    try {
      // The library closes only when its statements are collected, so the log is folded into the file here.
      this.#database.exec('pragma busy_timeout = 0; pragma wal_checkpoint(truncate)');
    } catch {
      // The log is as durable as the file.
    }
    this.#database.close();
  }
}

// SQLite gives its log files the mode of the main one.
function createPrivately(path: string): void {
  if (existsSync(path)) return;
  mkdirSync(join(path, '..'), { recursive: true, mode: 0o700 });
  closeSync(openSync(path, 'a', 0o600));
}

function prepare(database: Libsql.Database, path: string): void {
  database.exec('pragma busy_timeout = 60000');
  const facts =
    'select application_id, user_version, (select count(*) from sqlite_schema) from pragma_application_id, pragma_user_version';
  const [[application, version, tables]] = database.prepare(facts).raw().all() as [[number, number, number]];
  if (application !== APPLICATION_ID && tables > 0) {
    throw new UsageError(`${path} is another program's database. Choose another folder with --cache-dir.`);
  }
  if (version > FORMAT_VERSION) {
    throw new UsageError(
      `The cache ${path} has format ${version}, from a newer classifyq. Upgrade, or use --cache-dir.`,
    );
  }
  database.exec('pragma journal_mode = wal; pragma synchronous = normal; pragma wal_autocheckpoint = 8000');
  if (version === 0) database.exec(`begin immediate; ${SCHEMA} commit`);
}

function whyUnusable(error: unknown, path: string): Error {
  if (error instanceof ClassifyqError) return error;
  const message = `Cannot open the cache ${path}: ${messageOf(error)}.`;
  if (/ENOSPC|EDQUOT|FULL|IOERR/.test(codeOf(error) ?? '')) return new StoppedError(`${message} Free some disk space.`);
  return new UsageError(`${message} Choose another folder with --cache-dir.`);
}
