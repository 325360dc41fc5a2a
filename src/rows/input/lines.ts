import { MAX_ROW_CHARACTERS, rowTooLong } from '../limits.js';
import type { Row } from '../row.js';

/** Text that is being read, with its name for messages. */
export interface Text {
  readonly name: string;
  readonly chunks: AsyncIterable<string>;
}

const LINE_END = /\r\n?|\n/;

export function splitLines(text: string): string[] {
  return text.includes('\r') ? text.split(LINE_END) : text.split('\n');
}

/** The number of line ends. */
export function countLines(text: string): number {
  const end = text.includes('\n') ? '\n' : '\r';
  let count = 0;
  for (let at = text.indexOf(end); at >= 0; at = text.indexOf(end, at + 1)) count++;
  return count;
}

/** Cuts text anew so that each block but the last ends at a line end. */
export async function* blocksOf({ name, chunks }: Text): AsyncGenerator<string> {
  let pending = '';
  let line = 1;
  for await (const chunk of chunks) {
    // A CR at the very end may be half of a CRLF.
    const cut = chunk.lastIndexOf('\n') + 1 || chunk.slice(0, -1).lastIndexOf('\r') + 1;
    if (pending.length + (cut || chunk.length) > MAX_ROW_CHARACTERS) throw rowTooLong(name, line);
    if (cut === 0) {
      pending += chunk;
      continue;
    }
    line += countLines(chunk);
    yield pending + chunk.slice(0, cut);
    pending = chunk.slice(cut);
  }
  if (pending) yield pending;
}

/** A row for each line that is not blank. Line numbers count from 1. */
export async function* rowPerLine(text: Text, toRow: (line: string, number: number) => Row): AsyncGenerator<Row[]> {
  let number = 0;
  for await (const block of blocksOf(text)) {
    const lines = splitLines(block);
    if (lines.at(-1) === '') lines.pop();
    const rows: Row[] = [];
    for (const line of lines) {
      number++;
      if (!isBlank(line)) rows.push(toRow(line, number));
    }
    yield rows;
  }
}

export function isBlank(text: string): boolean {
  return text.trim() === '';
}
