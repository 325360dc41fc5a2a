import { parse } from 'csv-parse/sync';
import { MAX_ROW_CHARACTERS } from '../limits.js';
import { blocksOf, countLines, type Text } from './lines.js';

export interface CsvRecord {
  readonly line: number;
  /** As written, without its line end. */
  readonly raw: string;
  readonly lineEnd: string;
  /** Undefined when a quote opens in it and is never closed. */
  cells: string[] | undefined;
}

/** The delimiter of a table with one column: no line holds it, so every line is one cell. */
export const NO_DELIMITER = '\uffff';

const REST_OF_LINE = /([^\r\n]*)(\r\n?|\n|$)/y;
const QUOTED = '"[^"]*(?:""[^"]*)*';

/**
 * Finds where records end, and leaves their cells to csv-parse. Alone, that parser either stops at a stray quote or
 * reads on through the rows that follow it; here such a quote spoils only its own line.
 */
export class CsvSplitter {
  readonly #whole: RegExp;
  readonly #unfinished: RegExp;
  #pending = '';
  #line = 1;

  constructor(readonly delimiter: string) {
    const separator = `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')}`;
    const bare = `[^${separator}\\r\\n]`;
    const startsWithQuotation = `"[^"\\r\\n]*(?:""[^"\\r\\n]*)*"(?!")${bare}+`;
    const cell = `(?:${QUOTED}"|${startsWithQuotation}|(?!")${bare}*)`;
    this.#whole = new RegExp(`((?:${cell}${separator})*${cell})(\\r\\n?|\\n|$)`, 'y');
    this.#unfinished = new RegExp(`(?:${cell}${separator})*${QUOTED}$`, 'y');
  }

  /** The records that are complete after one more block of whole lines. */
  push(block: string, isLast: boolean): CsvRecord[] {
    const text = this.#pending + block;
    const records: CsvRecord[] = [];
    const sound: CsvRecord[] = [];
    let at = 0;
    while (at < text.length) {
      const whole = matchAt(this.#whole, text, at);
      const canWait = !isLast && text.length - at <= MAX_ROW_CHARACTERS;
      if (!whole && canWait && matchAt(this.#unfinished, text, at)) break;
      const [, raw = '', lineEnd = ''] = whole ?? matchAt(REST_OF_LINE, text, at) ?? [];
      const record: CsvRecord = { line: this.#line, raw, lineEnd, cells: undefined };
      records.push(record);
      if (!raw.includes('"')) record.cells = raw.split(this.delimiter);
      else if (whole) sound.push(record);
      this.#line += 1 + countLines(raw);
      at += raw.length + lineEnd.length;
    }
    this.#pending = text.slice(at);
    this.#unquote(sound);
    return records;
  }

  #unquote(records: readonly CsvRecord[]): void {
    const table = parse(records.map(({ raw }) => raw).join('\n'), {
      delimiter: this.delimiter,
      record_delimiter: '\n',
      relax_quotes: true,
      relax_column_count: true,
    });
    records.forEach((record, position) => {
      record.cells = table[position];
    });
  }
}

export async function* csvRecords(text: Text, delimiter: string): AsyncGenerator<CsvRecord[]> {
  const splitter = new CsvSplitter(delimiter);
  for await (const block of blocksOf(text)) yield splitter.push(block, false);
  yield splitter.push('', true);
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}
