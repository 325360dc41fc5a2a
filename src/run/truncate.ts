import { type Member, membersOf, objectJson } from '../rows/exact-json.js';

const GAP = ' […] ';

/** Shortens a state's JSON text to about `length` characters. Short fields stay whole, and long ones lose their middle. */
export function truncate(json: string, length: number): string {
  if (json.length <= length) return json;
  if (json[0] === '"') return cutText(json, length);
  if (json[0] === '[') return cutList(membersOf(json), length);
  return json[0] === '{' ? objectJson(shareOut(membersOf(json), length)) : json;
}

function cutText(json: string, length: number): string {
  const text = JSON.parse(json) as string;
  const half = Math.floor((text.length * Math.max(0, length - GAP.length)) / json.length / 2);
  // The patterns drop half of an emoji.
  const start = text.slice(0, half).replace(/[\ud800-\udbff]$/, '');
  const end = text.slice(text.length - half).replace(/^[\udc00-\udfff]/, '');
  return JSON.stringify(start + GAP + end);
}

/** Keeps whole items from both ends, so that a transcript loses its middle turns. */
function cutList(items: readonly Member[], length: number): string {
  const countWithin = (list: readonly Member[]): number => {
    let room = length / 2;
    return list.findIndex(([, json]) => (room -= json.length + 1) < 0) + 1 || list.length;
  };
  const [head, tail] = [countWithin(items), countWithin(items.toReversed())];
  const kept =
    head + tail < items.length
      ? [...items.slice(0, head), ['', `"${GAP.trim()}"`] as const, ...items.slice(-tail)]
      : items;
  return `[${shareOut(
    kept.map(([, json]) => ['', json]),
    length,
  )
    .map(([, json]) => json)
    .join(',')}]`;
}

/** Gives each member an equal share of the room that the shorter ones leave. */
function shareOut(members: readonly Member[], length: number): Member[] {
  let room = members.reduce((left, [name]) => left - (name ? name.length + 4 : 1), length);
  let share = Number.POSITIVE_INFINITY;
  const sizes = members.map(([, json]) => json.length).sort((a, b) => a - b);
  for (const [at, size] of sizes.entries()) {
    share = room / (sizes.length - at);
    if (size > share) break;
    room -= size;
  }
  return members.map(([name, json]) => [name, truncate(json, Math.max(share, 16))]);
}
