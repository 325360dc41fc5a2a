import type { Env } from '../env.js';
import { UsageError } from '../errors.js';
import type { Price } from './seat.js';

/** `info` says what a run does, `warning` what the user should know, and `debug` each retry. */
export type Notify = (message: string, level: 'info' | 'warning' | 'debug') => void;

/** What decides the requests for a row. */
export interface PlanOptions {
  /** `PROVIDER:MODEL`. It replaces the file's `model` and every panel of `judges`. */
  model?: string | undefined;
  /** The only fields that may be sent. */
  stateFields?: readonly string[] | undefined;
  /** Several rows in a request: `true` for up to 32, or the most rows. @default false */
  pack?: boolean | number | undefined;
  /** Sends the start and end of a row that is too long, which is otherwise skipped. @default false */
  truncate?: boolean | undefined;
  /** Where keys, base URLs and proxies are read. @default process.env */
  env?: Env | undefined;
  /** Receives what the CLI prints on standard error. */
  onNotice?: Notify | undefined;
}

/** How requests are sent. */
export interface SendOptions {
  /** A hard cap on requests in flight, or `auto` to follow what the service allows. @default 'auto' */
  concurrency?: number | 'auto' | undefined;
  /** A cap on requests a second. */
  rate?: number | undefined;
  /** Seconds for one attempt. @default 60 */
  timeout?: number | undefined;
  /** @default 5 */
  attempts?: number | undefined;
  /** Seconds before the second attempt. Later waits double, up to 60 s. @default 2 */
  backoff?: number | undefined;
  /** USD per million tokens: a number for input, or both prices. By default, the listed price. */
  price?: number | Price | undefined;
}

export interface CacheOptions {
  /** @default CLASSIFYQ_CACHE_DIR, else the user's cache folder */
  cacheDir?: string | undefined;
  /** With false, nothing is kept after the run. @default true */
  cache?: boolean | undefined;
  /** Asks again what is cached (`true`), or what is older than an age such as `7d`. @default false */
  refresh?: boolean | string | undefined;
}

export interface LabelOptions extends PlanOptions, SendOptions, CacheOptions {
  /** USD. The run stops before it is passed. With 0 it answers from the cache alone. */
  maxCost?: number | undefined;
  /** A second model, asked where the first refuses or its label's probability is under `below`. */
  escalate?: string | undefined;
  below?: number | undefined;
  /** A `redis://` URL. Workers answer the requests. */
  queue?: string | undefined;
  /** Fields that are not sent, but that the first rows must have, such as gold for a gate. */
  requiredFields?: readonly string[] | undefined;
  /** Gives records as they finish rather than in input order. @default false */
  unordered?: boolean | undefined;
  /** Stops sending, lets requests in flight land, and then throws the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Gets a line that shows how far the download of a local model is, and undefined when it is over. */
  onDownload?: ((text: string | undefined) => void) | undefined;
}

export interface Settings extends Omit<LabelOptions, 'concurrency' | 'price' | 'pack' | 'refresh' | 'onNotice'> {
  readonly env: Env;
  readonly notify: Notify;
  readonly concurrency: number | undefined;
  readonly timeoutMs: number;
  readonly attempts: number;
  readonly backoffMs: number;
  readonly price: { readonly input: number; readonly output?: number } | undefined;
  readonly packSize: number | undefined;
  /** Answers bought before this time are asked again. */
  readonly freshAfter: number;
  /** The flags about sending that were given, for where they have no effect. */
  readonly sendFlags: readonly string[];
}

const DEFAULT_PACK = 32;
const SEND_OPTIONS = ['concurrency', 'rate', 'timeout', 'attempts', 'backoff', 'price'] as const;
const MS_IN = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 } as const;

/** Checks the options, and completes them with their defaults. */
export function settle(options: LabelOptions): Settings {
  const { rate, timeout = 60, attempts = 5, backoff = 2, pack, refresh, escalate, below } = options;
  const concurrency = options.concurrency === 'auto' ? undefined : options.concurrency;
  const price: Settings['price'] = typeof options.price === 'number' ? { input: options.price } : options.price;
  const packSize = pack === true ? DEFAULT_PACK : pack === false ? undefined : pack;
  checkNumber('--concurrency', concurrency, { least: 1, isWhole: true });
  checkNumber('--rate', rate, { least: 0.001 });
  checkNumber('--timeout', timeout, { least: 0.001, most: 86_400 });
  checkNumber('--attempts', attempts, { least: 1, isWhole: true });
  checkNumber('--backoff', backoff, { least: 0, most: 60 });
  checkNumber('--max-cost', options.maxCost, { least: 0 });
  for (const amount of [price?.input, price?.output]) checkNumber('--price', amount, { least: 0 });
  checkNumber('--pack', packSize, { least: 1, most: 256, isWhole: true });
  checkNumber('--below', below, { least: 0, most: 1 });
  if ((escalate === undefined) !== (below === undefined)) {
    throw new UsageError('--escalate and --below go together, as in --escalate typesafe/jev-latest --below 0.8.');
  }
  if (options.cache === false && (refresh || options.cacheDir)) {
    throw new UsageError(`${refresh ? '--refresh' : '--cache-dir'} does nothing with --no-cache. Keep one of the two.`);
  }
  if (options.stateFields?.length === 0) throw new UsageError('--state-fields needs at least one field.');
  return {
    ...options,
    env: options.env ?? process.env,
    notify: options.onNotice ?? (() => {}),
    concurrency,
    timeoutMs: timeout * 1000,
    attempts,
    backoffMs: backoff * 1000,
    price,
    packSize,
    freshAfter: refresh ? Date.now() - (refresh === true ? 0 : ageInMs('--refresh', refresh)) : 0,
    sendFlags: SEND_OPTIONS.filter((name) => (options[name] ?? 'auto') !== 'auto').map((name) => `--${name}`),
  };
}

export function ageInMs(flag: string, age: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([smhdw])$/.exec(age.toLowerCase()) ?? [];
  if (!unit) throw new UsageError(`${flag} takes an age such as 90m, 12h or 7d, not "${age}".`);
  return Number(amount) * MS_IN[unit as keyof typeof MS_IN];
}

function checkNumber(
  flag: string,
  value: number | undefined,
  { least, most = Number.MAX_SAFE_INTEGER, isWhole = false }: { least: number; most?: number; isWhole?: boolean },
): void {
  if (value === undefined) return;
  if (typeof value === 'number' && value >= least && value <= most && (!isWhole || Number.isInteger(value))) return;
  const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
  throw new UsageError(`${flag} must be a ${isWhole ? 'whole ' : ''}number ${range}, not ${value}.`);
}
