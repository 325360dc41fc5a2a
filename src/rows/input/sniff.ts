import { UsageError } from '../../errors.js';
import type { InputFormat } from '../formats.js';
import { isBlank, splitLines } from './lines.js';
import type { ReadOptions } from './options.js';

export type TextFormat = Exclude<InputFormat, 'xlsx' | 'parquet'>;

const LINES_TO_JUDGE = 20;

/** The format of some text, from its start. Refuses text that is plainly not what `hint` says, or that could be two things. */
export async function sniffFormat(
  start: string,
  name: string,
  hint: InputFormat | undefined,
  { inputFormat, delimiter }: ReadOptions,
): Promise<TextFormat> {
  const lines = splitLines(start.slice(0, 1_100_000))
    .filter((line) => !isBlank(line))
    .slice(0, LINES_TO_JUDGE);
  const isForced = inputFormat !== undefined;
  const isJsonHinted = hint === 'json' || hint === 'jsonl';
  if (lines.length === 0)
    return hint === 'csv' || hint === 'tsv' || hint === 'text' ? hint : delimiter ? 'csv' : 'jsonl';
  if (hint === 'csv' || hint === 'tsv') {
    if (isForced || !/^\s*(?:\{\s*"|\[\s*\{|<[!?]|<html|%PDF)/i.test(start)) return hint;
    throw new UsageError(`${name} does not look like ${hint.toUpperCase()}. Name its format with --input-format.`);
  }
  if (!isJsonHinted && delimiter !== undefined && !isForced) return 'csv';
  if (hint === 'text') return !isForced && (await isTable(start, name, '\t')) ? 'tsv' : 'text';
  const json = sniffJson(lines, hint, isForced);
  if (json) return json;
  if (isJsonHinted) {
    throw new UsageError(`${name} is not JSON: none of its first lines is. Name its format with --input-format.`);
  }
  if (await isTable(start, name, undefined)) return 'csv';
  throw new UsageError(
    `Cannot tell the format of ${name}. Add --input-format text if each line is a row, ` +
      'or --input-format csv if the first line is a header.',
  );
}

function sniffJson(lines: readonly string[], hint: InputFormat | undefined, isForced: boolean): TextFormat | undefined {
  const [first = ''] = lines;
  const opening = first.trimStart();
  const isWhole = isJson(first);
  if (/^\[\s*(?:$|[[\]{"\d-])/.test(opening)) {
    const isLineOfMany = isWhole && (hint === 'jsonl' || (lines.length > 1 && !(isForced && hint === 'json')));
    return isLineOfMany ? 'jsonl' : 'json';
  }
  if (isWhole) return hint || /^[{"]/.test(opening) ? 'jsonl' : undefined;
  if (opening.startsWith('{') && /^\s*["}]/.test(lines[1] ?? '') && !isJson(lines[1] ?? '')) return 'json';
  return opening.startsWith('{"') || lines.some((line) => /^\s*\{/.test(line) && isJson(line)) ? 'jsonl' : undefined;
}

async function isTable(start: string, name: string, delimiter: string | undefined): Promise<boolean> {
  const [{ layoutOf }, { isHeaderLike }] = await Promise.all([import('./csv-layout.js'), import('./header.js')]);
  const { header, steadiness, isSpaced } = layoutOf(start, name, delimiter, ',');
  const isSentence = isSpaced || header.some((cell) => /^ \S| \S+ \S+ \S+ /.test(cell));
  return header.length > 1 && steadiness > 0.5 && isHeaderLike(header) && !isSentence;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
