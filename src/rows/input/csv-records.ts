import { parse } from 'csv-parse/sync';
import { MAX_ROW_CHARACTERS, rowTooLong } from '../limits.js';
import { blocksOf, countLines, splitLines, type Text } from './lines.js';

export interface CsvRecord {
  readonly line: number;
  /** As written, without its line end. */
  readonly raw: string;
  /** Undefined when a quote opens in it and is never closed. */
  cells: string[] | undefined;
}

/** The delimiter of a table with one column: no line holds it, so every line is one cell. */
export const NO_DELIMITER = '\uffff';

export interface CsvSyntax {
  readonly delimiter: string;
  /** Whether spaces after a delimiter belong to it, as in a table typed by hand. */
  readonly isSpaced: boolean;
}

const BATCH_RECORDS = 1024;
const FEWEST_SWALLOWED_LINES = 4;
const LINE_END = /[\r\n]/g;
const QUOTE_OR_LINE_END = /["\r\n]/g;

/**
 * Finds where records end, and leaves their cells to csv-parse. Alone, that parser either stops at a stray quote or
 * reads on through the rows that follow it; here such a quote spoils only its own line.
 */
export class CsvSplitter {
  /** From the start of a record whose quoted cell is still open. */
  pending = '';
  line = 1;
  readonly delimiter: string;
  readonly isSpaced: boolean;

  /** `width` is the number of columns, once it is known. */
  constructor(
    { delimiter, isSpaced }: CsvSyntax,
    readonly width: number = 0,
  ) {
    this.delimiter = delimiter;
    this.isSpaced = isSpaced;
  }

  /** The records that are complete after one more block of whole lines. `isLast` gives up on a quote that is open. */
  *push(block: string, isLast: boolean): Generator<CsvRecord[]> {
    const staysOpen = this.pending !== '' && !isLast && closingQuote(block, 0) < 0;
    const text = this.pending + block;
    let at = 0;
    let records: CsvRecord[] = [];
    while (!staysOpen && at < text.length) {
      const end = this.#endOfRecord(text, at);
      if (end === 'open' && !isLast) break;
      const whole = typeof end === 'number' ? text.slice(at, end) : undefined;
      const isSound = whole !== undefined && !this.#swallowsRows(whole);
      const raw = isSound ? whole : text.slice(at, find(LINE_END, text, at));
      // Much TSV is written with no quoting, so a quote that is never closed is text there.
      const isBare = isSound ? !raw.includes('"') : this.delimiter === '\t';
      records.push({ line: this.line, raw, cells: isBare ? this.#split(raw) : isSound ? [] : undefined });
      this.line += 1 + countLines(raw);
      at += raw.length;
      at += text.startsWith('\r\n', at) ? 2 : 1;
      if (records.length < BATCH_RECORDS) continue;
      yield this.#unquoted(records);
      records = [];
    }
    this.pending = at === 0 ? text : text.slice(at);
    yield this.#unquoted(records);
  }

  /** Whether each line would be a whole row if quotes meant nothing. In prose, a comma has a space or nothing after it. */
  areRows(lines: readonly string[]): boolean {
    const rows = lines.map((line) => this.#split(line));
    if (!rows.every((cells) => cells[0] !== '' && cells.length === this.width)) return false;
    return rows.filter(([, ...rest]) => rest.some((cell) => /^\S/.test(cell))).length > rows.length / 2;
  }

  #endOfRecord(text: string, start: number): number | 'open' | 'broken' {
    for (let at = start; ; ) {
      const mark = find(QUOTE_OR_LINE_END, text, at);
      if (text[mark] !== '"') return mark;
      at = mark + 1;
      let cellStart = mark;
      while (this.isSpaced && cellStart > start && text.charAt(cellStart - 1).trim() === '') cellStart--;
      if (cellStart > start && text[cellStart - 1] !== this.delimiter) continue;
      at = closingQuote(text, at) + 1;
      if (at === 0) return 'open';
      const endsCell = at === text.length || `${this.delimiter}\r\n`.includes(text.charAt(at));
      // On one line, it is a cell that starts with a quotation.
      if (!endsCell && countLines(text.slice(mark, at)) > 0) return 'broken';
    }
  }

  /** Whether a stray quote has met another some rows on. */
  #swallowsRows(raw: string): boolean {
    return this.width > 1 && countLines(raw) + 1 >= FEWEST_SWALLOWED_LINES && this.areRows(splitLines(raw));
  }

  #split(raw: string): string[] {
    const cells = raw.split(this.delimiter);
    return this.isSpaced ? cells.map((cell) => cell.trimStart()) : cells;
  }

  #unquoted(records: CsvRecord[]): CsvRecord[] {
    const quoted = records.filter(({ cells }) => cells?.length === 0);
    if (quoted.length === 0) return records;
    const table = parse(quoted.map(({ raw }) => raw).join('\n'), {
      delimiter: this.delimiter,
      record_delimiter: '\n',
      ltrim: this.isSpaced,
      relax_quotes: true,
      relax_column_count: true,
    });
    quoted.forEach((record, position) => (record.cells = table[position]));
    return records;
  }
}

export async function* csvRecords(text: Text, syntax: CsvSyntax, width: number): AsyncGenerator<CsvRecord[]> {
  const splitter = new CsvSplitter(syntax, width);
  for await (const block of blocksOf(text)) {
    yield* splitter.push(block, false);
    if (splitter.pending.length <= MAX_ROW_CHARACTERS) continue;
    const nextLines = splitLines(splitter.pending.slice(0, 100_000)).slice(1, FEWEST_SWALLOWED_LINES);
    if (!splitter.areRows(nextLines)) throw rowTooLong(text.name, splitter.line);
    yield* splitter.push('', true);
  }
  yield* splitter.push('', true);
}

/** The next quote that is not doubled, or -1. */
function closingQuote(text: string, start: number): number {
  let at = text.indexOf('"', start);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at;
}

function find(character: RegExp, text: string, start: number): number {
  character.lastIndex = start;
  return character.test(text) ? character.lastIndex - 1 : text.length;
}
