import { closest, distance } from 'fastest-levenshtein';

/** Makes control and direction-changing characters visible, so that users' text cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** ` Did you mean "x"?` when one of `names` is close to `given`, else nothing. */
export function didYouMean(given: string, names: readonly string[]): string {
  if (names.length === 0) return '';
  const folded = names.map((name) => name.toLowerCase());
  const wanted = given.toLowerCase();
  const nearest = closest(wanted, folded);
  const isClose = distance(wanted, nearest) <= Math.max(2, wanted.length / 2);
  return isClose ? ` Did you mean "${names[folded.indexOf(nearest)]}"?` : '';
}

/** `1 row`, `3,080 rows`. */
export function plural(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

// Not toLocaleString, which loads the locale tables and so slows every start.
export function grouped(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function dollars(amount: number): string {
  return `$${amount === 0 || amount >= 0.1 ? amount.toFixed(2) : amount.toFixed(Math.min(12, 1 - Math.floor(Math.log10(amount))))}`;
}

export function duration(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function percent(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`;
}
