import type { InputFormat } from '../formats.js';
import { Row } from '../row.js';
import { decode } from './decode.js';
import type { Input } from './input.js';
import { readJsonl } from './jsonl.js';
import { blocksOf, isBlank, rowPerLine, splitLines, type Text } from './lines.js';
import type { ReadOptions } from './options.js';
import { peek } from './peek.js';
import type { Reading } from './reading.js';
import { sniffFormat, type TextFormat } from './sniff.js';

const LONGEST_START = 1_000_000;

export interface TextReading extends Reading {
  readonly format: TextFormat;
  readonly charactersRead: () => number;
}

/** Opens an input in one of the text formats. `hint` is what its extension or the user says. */
export async function openText(
  input: Input,
  hint: InputFormat | undefined,
  options: ReadOptions,
): Promise<TextReading> {
  const { isMarked, chunks } = await decode(input, options.encoding);
  const { head, all } = await peek(chunks, (start) => isEnoughToTell(start.join(''), hint));
  const start = wholeLinesOf(head.join(''));
  const format = await sniffFormat(start, input.name, hint, options);
  let read = 0;
  async function* counted(): AsyncGenerator<string> {
    for await (const chunk of all) {
      read += chunk.length;
      yield chunk;
    }
  }
  const reading = await readAs(format, { name: input.name, chunks: counted() }, start, options);
  const dialect = { ...reading.dialect, hasBom: isMarked };
  return { ...reading, dialect, format, charactersRead: () => read };
}

/** Decodes a whole file, so that a bad byte or an endless line is found before any request. Gives its number of characters. */
export async function checkText(input: Input, format: TextFormat, options: ReadOptions): Promise<number> {
  const { chunks } = await decode(input, options.encoding);
  let length = 0;
  for await (const chunk of format === 'json' ? chunks : blocksOf({ name: input.name, chunks })) length += chunk.length;
  return length;
}

async function readAs(format: TextFormat, text: Text, start: string, options: ReadOptions): Promise<Reading> {
  if (format === 'jsonl') return { batches: readJsonl(text) };
  if (format === 'text') return { columns: ['text'], batches: rowPerLine(text, (line) => Row.of({ text: line })) };
  if (format === 'json') {
    const { readJson } = await import('./json.js');
    return { batches: readJson(text, start.trimStart().startsWith('[')) };
  }
  const [{ layoutOf }, { readCsv }] = await Promise.all([import('./csv-layout.js'), import('./csv.js')]);
  const layout = layoutOf(start, text.name, options.delimiter, format === 'tsv' ? '\t' : ',');
  const lineEnd = /^[^\n]*\r\n/.test(start) ? '\r\n' : '\n';
  return { ...readCsv(text, layout), dialect: { delimiter: layout.delimiter, lineEnd } };
}

/** A pipe is not kept waiting for more than its first row, which in a table is its second line. */
function isEnoughToTell(start: string, hint: InputFormat | undefined): boolean {
  if (start.length > LONGEST_START) return true;
  const lines = splitLines(start).slice(0, -1);
  const isRowPerLine = hint === 'text' || hint === 'jsonl' || /^\s*(?:[{[]|".*"\s*$)/.test(start);
  return lines.filter((line) => !isBlank(line) && !/^sep=/i.test(line)).length >= (isRowPerLine ? 1 : 2);
}

function wholeLinesOf(start: string): string {
  return start.length < 16_384 ? start : start.slice(0, start.lastIndexOf('\n') + 1) || start;
}
