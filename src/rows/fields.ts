import { isObject, membersOf, objectJson } from './exact-json.js';
import type { Row } from './row.js';

/** The value of a field, or undefined. A name may be a dotted path, and may differ in case where only one key fits. */
export function fieldValue(row: Row, name: string): unknown {
  return pathTo(row.value, name)?.reduce(childOf, row.value);
}

/** A field's value as it would stand in a table's cell. */
export function fieldText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value ?? undefined) ?? '');
}

/** The exact JSON text of a field, or undefined. */
export function fieldJson(row: Row, name: string): string | undefined {
  const value = fieldValue(row, name);
  if (typeof value === 'string' || row.isPlain) return JSON.stringify(value);
  return pathTo(row.value, name)?.reduce(
    (json, key) => membersOf(json).findLast(([member]) => member === key)?.[1] ?? 'null',
    row.json,
  );
}

/** The keys that lead from `value` to the named field. A key that has a dot in it wins over a path. */
export function pathTo(value: unknown, name: string): string[] | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const whole = matchKey(value, name);
  if (whole !== undefined) return [whole];
  for (let dot = name.indexOf('.'); dot > 0; dot = name.indexOf('.', dot + 1)) {
    const head = matchKey(value, name.slice(0, dot));
    const rest = head === undefined ? undefined : pathTo(childOf(value, head), name.slice(dot + 1));
    if (head !== undefined && rest) return [head, ...rest];
  }
  return undefined;
}

/** The dotted names of a value's fields, two levels deep, for error messages. */
export function fieldNames(value: unknown): string[] {
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, child]) => [
    key,
    ...(isObject(child) ? Object.keys(child).map((inner) => `${key}.${inner}`) : []),
  ]);
}

/** The JSON text without the member at `path`. */
export function omitPath(json: string, path: readonly string[]): string {
  const [head, ...rest] = path;
  const kept = membersOf(json)
    .filter(([name]) => name !== head || rest.length > 0)
    .map(([name, text]) => [name, name === head ? omitPath(text, rest) : text] as const);
  return json[0] === '[' ? `[${kept.map(([, text]) => text).join(',')}]` : objectJson(kept);
}

function childOf(parent: unknown, key: string): unknown {
  return (parent as Record<string, unknown>)[key];
}

function matchKey(parent: object, name: string): string | undefined {
  if (Array.isArray(parent)) return /^\d+$/.test(name) && name in parent ? name : undefined;
  if (Object.hasOwn(parent, name)) return name;
  const folded = name.toLowerCase();
  const matches = Object.keys(parent).filter((key) => key.toLowerCase() === folded);
  return matches.length === 1 ? matches[0] : undefined;
}
