import { isObject } from '../rows/exact-json.js';

/** These models read prose, so a state becomes its one value, or a line for each field. */
export function stateText(state: unknown): string {
  return linesOf(isObject(state) && isOneText(state) ? Object.values(state)[0] : state);
}

/** Whether the state is read without the name of a field. A bare number would mean nothing, so it keeps its name. */
export function isOneText(state: unknown): boolean {
  if (!isObject(state)) return true;
  const values = Object.values(state);
  return values.length === 1 && ['string', 'object'].includes(typeof values[0]);
}

/** `card_arrival` and `cardArrival` as words. */
export function inWords(name: string): string {
  return name
    .replace(/(\p{Ll})(\p{Lu})(?=\p{Ll})/gu, (_, last: string, first: string) => `${last} ${first.toLowerCase()}`)
    .replace(/_+|(?<=\p{L})\.(?=\p{L})/gu, ' ')
    .trim();
}

function linesOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(linesOf).join('\n');
  if (!isObject(value)) return typeof value === 'string' ? value : JSON.stringify(value);
  return Object.entries(value)
    .filter(([, child]) => child !== null && child !== '')
    .map(([name, child]) => `${inWords(name)}: ${linesOf(child)}`)
    .join('\n');
}
