import { messageOf } from '../../errors.js';
import { endOfString } from '../exact-json.js';
import { isTooDeep, MAX_NESTING, mayBeTooDeep } from '../limits.js';
import { Row } from '../row.js';
import { rowPerLine, type Text } from './lines.js';

export function readJsonl(text: Text): AsyncGenerator<Row[]> {
  return rowPerLine(text, (line, number) => jsonRow(line, text.name, number));
}

/** The row that some JSON text holds, or an unreadable one that says where and why. */
export function jsonRow(json: string, name: string, line: number): Row {
  try {
    // Files that were joined with `cat` have a byte order mark at each seam.
    const row = parseRow(json[0] === '\ufeff' ? json.slice(1) : json);
    if (!mayBeTooDeep(json) || !isTooDeep(row.value)) return row;
    return Row.unreadable(json, `${name}, line ${line}: nested more than ${MAX_NESTING} levels deep.`);
  } catch (error) {
    return Row.unreadable(json, `${name}, line ${line}: not valid JSON (${messageOf(error)}).`);
  }
}

/** Also takes the three words that Python writes beyond JSON. Its NaN is nearly always a missing value. */
function parseRow(json: string): Row {
  try {
    return Row.parse(json);
  } catch (error) {
    if (!/[:,[]\s*-?(?:NaN|Infinity)/.test(json)) throw error;
    return Row.parse(outsideStrings(json, (text) => text.replace(/NaN/g, 'null').replace(/-?Infinity/g, '"$&"')));
  }
}

function outsideStrings(json: string, change: (text: string) => string): string {
  let [changed, at] = ['', 0];
  for (let quote = json.indexOf('"'); quote >= 0; quote = json.indexOf('"', at)) {
    changed += change(json.slice(at, quote));
    at = endOfString(json, quote) + 1;
    changed += json.slice(quote, at);
  }
  return changed + change(json.slice(at));
}
