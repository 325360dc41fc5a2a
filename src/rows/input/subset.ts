import { UsageError } from '../../errors.js';
import type { Row } from '../row.js';
import type { ReadOptions } from './options.js';

const ROWS_PER_BATCH = 256;

export function checkSubset({ limit, sample, seed }: ReadOptions): void {
  for (const [flag, number] of Object.entries({ limit, sample, seed })) {
    // A run of no rows would only empty the output.
    const least = flag === 'seed' ? 0 : 1;
    if (number !== undefined && !(Number.isSafeInteger(number) && number >= least)) {
      throw new UsageError(`--${flag} must be a whole number, ${least} or more. It is ${number}.`);
    }
  }
  if (seed !== undefined && sample === undefined) throw new UsageError('--seed does nothing without --sample N.');
  if (limit !== undefined && sample !== undefined) {
    throw new UsageError('Give --limit for the first rows or --sample for random ones, not both.');
  }
}

export async function* firstRows(
  batches: AsyncIterable<Row[]> | Iterable<Row[]>,
  limit: number,
): AsyncGenerator<Row[]> {
  let left = limit;
  for await (const rows of batches) {
    yield rows.slice(0, left);
    left -= rows.length;
    if (left <= 0) return;
  }
}

/** Reservoir sampling: every row is as likely as any other, and only the sample is held. */
export async function sampleRows(batches: AsyncIterable<Row[]>, size: number, seed: number = 0): Promise<Row[]> {
  const random = seededRandom(seed);
  const kept: { position: number; row: Row }[] = [];
  let position = 0;
  for await (const rows of batches) {
    for (const row of rows) {
      const slot = position < size ? position : Math.floor(random() * (position + 1));
      if (slot < size) kept[slot] = { position, row: row.detached() };
      position++;
    }
  }
  return kept.sort((a, b) => a.position - b.position).map(({ row }) => row);
}

export function* inBatches<Item>(items: readonly Item[]): Generator<Item[]> {
  for (let at = 0; at < items.length; at += ROWS_PER_BATCH) yield items.slice(at, at + ROWS_PER_BATCH);
}

/** SplitMix32. The sequence must never change, or a sample that is run again would buy other rows. */
function seededRandom(seed: number): () => number {
  let state = seed | 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
}
