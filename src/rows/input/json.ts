import { UsageError } from '../../errors.js';
import { endOfString } from '../exact-json.js';
import { MAX_ROW_CHARACTERS, rowTooLong } from '../limits.js';
import type { Row } from '../row.js';
import { jsonRow } from './jsonl.js';
import { countLines, isBlank, type Text } from './lines.js';

const LONG_ROW = 100_000;
const LANDMARK = /["[\]{},]/g;

/** Streams the items of one JSON array, or else objects that follow each other, as `jq` prints them. */
export async function* readJson({ name, chunks }: Text, isArray: boolean): AsyncGenerator<Row[]> {
  const rowDepth = isArray ? 1 : 0;
  let pending = '';
  let scanned = 0;
  let depth = 0;
  let line = 1;
  let isClosed = false;
  // An unfinished string is scanned anew with each chunk, so chunks grow with it.
  for await (const chunk of atLeast(chunks, () => (pending.length > LONG_ROW ? pending.length : 0))) {
    const rows: Row[] = [];
    let start = 0;
    const take = (end: number, next: number): void => {
      const item = pending.slice(start, end);
      if (item.length > MAX_ROW_CHARACTERS) throw rowTooLong(name, line);
      const lead = item.slice(0, item.length - item.trimStart().length);
      if (lead !== item) rows.push(jsonRow(item.trim(), name, line + countLines(lead)));
      line += countLines(item);
      start = next;
    };
    pending += chunk;
    while (!isClosed) {
      LANDMARK.lastIndex = scanned;
      const match = LANDMARK.exec(pending);
      if (!match) break;
      const [mark] = match;
      const end = mark === '"' ? endOfString(pending, match.index) : match.index;
      if (end === pending.length) break;
      scanned = end + 1;
      if (mark === '[' || mark === '{') depth++;
      else if (mark === ']' || mark === '}') depth--;
      isClosed = depth < rowDepth;
      if (isClosed || (depth === rowDepth && (mark === ',' || (isArray && mark === '[')))) take(match.index, scanned);
      else if (depth === 0 && mark !== '"') take(scanned, scanned);
    }
    pending = pending.slice(start);
    scanned -= start;
    if (pending.length > MAX_ROW_CHARACTERS) throw rowTooLong(name, line);
    if (isClosed && !isBlank(pending)) {
      throw new UsageError(
        `${name}:${line}: more follows the end of the JSON. If each line is a row, add --input-format jsonl.`,
      );
    }
    yield rows;
  }
  if (depth > 0 || !isBlank(pending)) {
    throw new UsageError(`${name}:${line}: the JSON that starts here never ends. Look for a missing quote or bracket.`);
  }
}

async function* atLeast(chunks: AsyncIterable<string>, length: () => number): AsyncGenerator<string> {
  let joined = '';
  for await (const chunk of chunks) {
    joined += chunk;
    if (joined.length < length()) continue;
    yield joined;
    joined = '';
  }
  yield joined;
}
