/** An object's key, or a list's position, with the JSON text of its value. */
export type Member = readonly [name: string, json: string];

const SPACE = 0x20;
const QUOTE = 0x22;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Respells valid JSON without spaces or needless escapes. Numbers and the order of keys stay as written. */
export function compactJson(json: string): string {
  let compact = '';
  let copied = 0;
  let escape = json.indexOf('\\');
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code <= SPACE) {
      compact += json.slice(copied, at);
      copied = at + 1;
    } else if (code === QUOTE) {
      const start = at;
      at = endOfString(json, start);
      if (escape < 0 || escape > at) continue;
      compact += json.slice(copied, start) + JSON.stringify(JSON.parse(json.slice(start, at + 1)));
      copied = at + 1;
      escape = json.indexOf('\\', copied);
    }
  }
  return compact + json.slice(copied);
}

/** Splits the valid JSON of an object or list into its members, each exactly as written. Other values have none. */
export function membersOf(json: string): Member[] {
  const members: Member[] = [];
  let [depth, start] = [0, 0];
  let name: string | undefined;
  for (let at = 0; at < json.length; at++) {
    const mark = json[at];
    if (mark === '"') at = endOfString(json, at);
    else if (mark === '{' || mark === '[') start = depth++ === 0 ? at + 1 : start;
    else if (depth > 1) depth -= mark === '}' || mark === ']' ? 1 : 0;
    else if (mark === ':' || mark === ',' || mark === '}' || mark === ']') {
      const text = json.slice(start, at).trim();
      start = at + 1;
      if (mark === ':') name = JSON.parse(text) as string;
      else if (text) members.push([name ?? String(members.length), text]);
    }
  }
  return members;
}

/** Joins members into an object's text. A JavaScript object would move keys such as "10" to the front. */
export function objectJson(members: readonly Member[]): string {
  return `{${members.map(([name, json]) => `${JSON.stringify(name)}:${json}`).join(',')}}`;
}

/** The position of the quote that closes the string which opens at `start`, or the text's length if none does. */
export function endOfString(json: string, start: number): number {
  for (let end = json.indexOf('"', start + 1); end >= 0; end = json.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (json[end - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return json.length;
}
