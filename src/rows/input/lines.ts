import { MAX_ROW_CHARACTERS, rowTooLong } from '../limits.js';

/** Text that is being read, with its name for messages. */
export interface Text {
  readonly name: string;
  readonly chunks: AsyncIterable<string>;
}

export interface Lines {
  /** Counts from 1. */
  readonly firstLine: number;
  readonly lines: string[];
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

export async function* linesOf(text: Text): AsyncGenerator<Lines> {
  let firstLine = 1;
  for await (const block of blocksOf(text)) {
    const lines = splitLines(block);
    if (lines.at(-1) === '') lines.pop();
    yield { firstLine, lines };
    firstLine += lines.length;
  }
}

export function isBlank(text: string): boolean {
  return text.trim() === '';
}
