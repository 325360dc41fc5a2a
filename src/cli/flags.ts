import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { UsageError } from '../errors.js';
import type { ReadOptions } from '../rows/read.js';
import type { RowSource } from '../rows/row.js';
import type { Price } from '../run/seat.js';

export interface RowFlags extends ReadOptions {
  readonly questions: string;
  readonly state?: string;
  readonly pack?: boolean | number;
  readonly refresh?: boolean | string;
}

const READ_FLAGS = ['inputFormat', 'delimiter', 'encoding', 'sheet', 'limit', 'sample', 'seed'] as const;

export function toNumber(text: string): number {
  const number = text.trim() === '' ? Number.NaN : Number(text);
  if (Number.isNaN(number)) throw new InvalidArgumentError('It takes a number.');
  return number;
}

/** For a flag that may repeat. */
export function toList(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** The flags about questions, rows and the model, which `label`, `body` and `check` share. */
export function addRowFlags(command: Command): Command {
  // `--pack rows.csv` means the file, though the flag can take a value.
  const unlessFile =
    <T>(parse: (text: string) => T) =>
    (text: string): T | true =>
      isFile(text) ? true : parse(text);
  command.hook('preAction', () => {
    const args = process.argv.slice(2);
    const swallowed = args.filter((arg, at) => /^--(?:pack|refresh)$/.test(args[at - 1] ?? '') && isFile(arg));
    const files = command.processedArgs[0] as string[];
    if (swallowed.length > 0)
      command.processedArgs[0] = [...files, ...swallowed].sort((a, b) => args.indexOf(a) - args.indexOf(b));
  });
  command
    .requiredOption('-q, --questions <file>', 'the question file')
    .option('-m, --model <id>', "PROVIDER:MODEL, or local (default: the file's model, else Jev)")
    .optionsGroup('Rows:')
    .option('--state <value>', 'one typed row, JSON or else text, in place of a file');
  return addReadFlags(command)
    .option('--truncate', 'send the start and end of a row that is too long, rather than skip it')
    .option(
      '--pack [n]',
      'several rows in a request (n: 32); cheaper and faster, but can change answers',
      unlessFile(toNumber),
    );
}

/** The flags that choose rows and fields from a file, which `train` takes too. */
export function addReadFlags(command: Command): Command {
  return command
    .option('--state-fields <a,b.c>', 'the only fields that may be sent', (text) =>
      text
        .split(',')
        .map((name) => name.trim())
        .filter(Boolean),
    )
    .option('--limit <n>', 'only the first rows', toNumber)
    .option('--sample <n>', 'so many rows at random', toNumber)
    .option('--seed <n>', 'for --sample (default: 0)', toNumber)
    .option('--input-format <format>', 'jsonl, json, csv, tsv, text, xlsx or parquet (default: from the file)')
    .option('--delimiter <character>', 'of a CSV file (default: from the file)')
    .option('--encoding <name>', 'such as windows-1252 (default: utf-8, or what a BOM says)')
    .option('--sheet <name>', 'of a workbook, by name or number');
}

export function addCacheFlags(command: Command): Command {
  return command
    .optionsGroup('Cache:')
    .option('--cache-dir <folder>', "(default: CLASSIFYQ_CACHE_DIR, else the user's cache folder)")
    .option('--no-cache', 'neither read nor keep answers')
    .option(
      '--refresh [age]',
      'ask again what is cached, or what is older than an age such as 7d',
      (text) => isFile(text) || text,
    );
}

export function addPaceFlags(command: Command): Command {
  return command
    .optionsGroup('Requests:')
    .option('-c, --concurrency <n>', 'a cap on requests in flight (default: auto, what the service allows)', (text) =>
      text === 'auto' ? text : toNumber(text),
    )
    .option('--rate <n>', 'a cap on requests a second', toNumber)
    .option('--price <usd>', 'per million input tokens, or INPUT,OUTPUT (default: the listed price)', toPrice);
}

export function addRetryFlags(command: Command): Command {
  return command
    .option('--timeout <seconds>', 'for one attempt (default: 60)', toNumber)
    .option('--attempts <n>', 'for one row (default: 5)', toNumber)
    .option('--backoff <seconds>', 'the first wait between attempts; it doubles up to 60 (default: 2)', toNumber);
}

export async function openRows(files: readonly string[], flags: RowFlags): Promise<RowSource> {
  const { readRows, typedRow } = await import('../rows/read.js');
  if (flags.state === undefined) return readRows(files, flags);
  if (files.length > 0) throw new UsageError('--state takes the place of a file. Give one of the two.');
  refuseReadFlags(flags, 'with --state');
  return typedRow(flags.state);
}

export function refuseReadFlags(flags: RowFlags, when: string): void {
  const given = READ_FLAGS.find((name) => flags[name] !== undefined);
  if (given) throw new UsageError(`--${given.replace('Format', '-format')} does nothing ${when}. Remove it.`);
}

function toPrice(text: string): number | Price {
  const [input, output, ...more] = text.replaceAll('$', '').split(',').map(toNumber) as [number, ...number[]];
  // "0,042" is one price with a decimal comma, and must not pass for free input.
  if (more.length > 0 || /^0,\d/.test(text))
    throw new InvalidArgumentError('Write 0.042, or 0.25,2 for input and output.');
  return output === undefined ? input : { input, output };
}

function isFile(text: string): boolean {
  return text === '-' || (!/^[\d.]+[smhdw]?$/.test(text) && existsSync(text));
}
