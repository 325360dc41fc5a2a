import { parseTree } from 'jsonc-parser';

/** An object's key, or a list's position, with the JSON text of its value. */
export type Member = readonly [name: string, json: string];

const STRING_OR_SPACE = /"[^"\\]*(?:\\.[^"\\]*)*"|\s+/g;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Respells valid JSON without spaces or needless escapes. Numbers and the order of keys stay as written. */
export function compactJson(json: string): string {
  return json.replace(STRING_OR_SPACE, (token) => {
    if (token[0] !== '"') return '';
    return token.includes('\\') ? JSON.stringify(JSON.parse(token)) : token;
  });
}

/** Splits the text of an object or list into its members, each exactly as written. Other values have none. */
export function membersOf(json: string): Member[] {
  return (parseTree(json)?.children ?? []).map((child, position) => {
    const [key, value = child] = child.type === 'property' ? (child.children ?? []) : [];
    return [key ? (key.value as string) : String(position), json.slice(value.offset, value.offset + value.length)];
  });
}

/** Joins members into an object's text. A JavaScript object would move keys such as "10" to the front. */
export function objectJson(members: readonly Member[]): string {
  return `{${members.map(([name, json]) => `${JSON.stringify(name)}:${json}`).join(',')}}`;
}
