import { UsageError } from '../../errors.js';
import { CsvSplitter, type CsvSyntax, NO_DELIMITER } from './csv-records.js';
import { filledWidth, findHeader, isHeaderLike, isLikeRows } from './header.js';

const SAMPLE_RECORDS = 100;
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*(?=[\r\n]|$)/i;

export interface CsvLayout extends CsvSyntax {
  readonly header: readonly string[];
  /** The line on which the header starts. */
  readonly headerLine: number;
  /** The share of the sampled records, the header included, that are as wide as the header. */
  readonly steadiness: number;
  /** Whether the delimiter is in the header alone, as in a lone column named `a;b`. */
  readonly splitsNoRow: boolean;
  readonly hasTitle: boolean;
  readonly hasRows: boolean;
  /** Whether the title may as well name a lone column, of which the header is the first row. */
  readonly mayBeOneColumn: boolean;
}

/** Works out a table's delimiter and header from its first lines. */
export function layoutOf(start: string, name: string, given: string | undefined, likeliest: ',' | '\t'): CsvLayout {
  const declared = SEPARATOR_LINE.exec(start)?.[1];
  const sample = start.replace(SEPARATOR_LINE, '');
  const stated = given === undefined ? declared : delimiterNamed(given);
  if (stated !== undefined) return tryDelimiter(sample, stated);
  const [best] = [...new Set([likeliest, '\t', ';', ',', '|'])]
    .map((delimiter) => tryDelimiter(sample, delimiter))
    .filter(
      ({ header, hasTitle, hasRows, steadiness }) => header.length > 1 && (!hasTitle || (steadiness > 0.75 && hasRows)),
    )
    .filter(({ delimiter, splitsNoRow }) => delimiter === likeliest || !splitsNoRow)
    .sort((a, b) => b.steadiness - a.steadiness || b.header.length - a.header.length);
  if (best?.mayBeOneColumn) throw titleOrColumn(name, best);
  return best ?? tryDelimiter(sample, NO_DELIMITER);
}

function titleOrColumn(name: string, { headerLine, delimiter }: CsvLayout): UsageError {
  const [splitting, absent] = delimiter === '\t' ? ['tab', "'|'"] : [`'${delimiter}'`, 'tab'];
  return new UsageError(
    `${name}:${headerLine}: this line may be a header below a title, or a row of a file with one column. ` +
      `Add --delimiter ${splitting} if it is the header, or --delimiter ${absent} to keep each line whole.`,
  );
}

function delimiterNamed(name: string): string {
  const delimiter = name === '\\t' || name.toLowerCase() === 'tab' ? '\t' : name;
  if (/^[^"\r\n]$/.test(delimiter)) return delimiter;
  throw new UsageError(`--delimiter must be one character other than a quote, or "tab". It is "${name}".`);
}

function tryDelimiter(sample: string, delimiter: string, isSpaced: boolean = false): CsvLayout {
  const [batch = []] = new CsvSplitter({ delimiter, isSpaced }).push(sample, true);
  const records = batch.slice(0, SAMPLE_RECORDS);
  const rows = records.map(({ raw, cells }) => cells ?? [raw]);
  const first = rows.findIndex((cells) => filledWidth(cells) > 0);
  const found = findHeader(rows);
  const position = isOneColumn(rows, first, found) ? first : found;
  const header = rows[position] ?? [];
  const titles = rows.slice(first, position);
  const body = rows.slice(position + 1).filter((cells) => filledWidth(cells) > 0);
  const looksSpaced = header[1]?.[0] === ' ' && body.every(([, second]) => !second || second[0] === ' ');
  if (looksSpaced && !isSpaced && delimiter !== '\t') return tryDelimiter(sample, delimiter, true);
  const hasTrailingDelimiter =
    body.length > 0 && body.every((cells) => cells.length === header.length + 1 && cells.at(-1) === '');
  const fitting = body.filter((cells) => hasTrailingDelimiter || cells.length === header.length);
  return {
    delimiter,
    isSpaced,
    header: hasTrailingDelimiter && header.length > 1 ? [...header, ''] : header,
    headerLine: records[position]?.line ?? Infinity,
    steadiness: (fitting.length + 1) / (body.length + 1),
    splitsNoRow: body.length > 0 && body.every((cells) => cells.length === 1),
    hasTitle: position > first,
    hasRows: body.length > 0,
    mayBeOneColumn: isHeaderLike(titles[0] ?? []) && titles.every(isLoneCell) && isLikeRows(header, body),
  };
}

function isLoneCell(cells: readonly string[]): boolean {
  return cells.length === 1 && filledWidth(cells) === 1;
}

/** Sentences with commas under one name look like a table under a title, but for the spaces after their commas. */
function isOneColumn(rows: readonly string[][], first: number, found: number): boolean {
  return rows[first]?.length === 1 && (rows[found] ?? []).slice(1).some((cell) => /^ \S/.test(cell));
}
