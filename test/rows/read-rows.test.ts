import { expect, test } from 'vitest';
import { sampleRows } from '../../src/rows/input/subset.js';
import { type ReadOptions, readRows, typedRow } from '../../src/rows/read.js';
import { Row } from '../../src/rows/row.js';
import { Workdir } from '../helpers/cli.js';
import { read, rowsOf, valuesIn } from './helpers.js';

const numbered = (count: number) => Array.from({ length: count }, (_, n) => `{"n":${n}}\n`).join('');

test('plain text is a row a line', async () => {
  expect(await valuesIn('a.txt', 'One, two\r\n\r\n{"a":1}\u2028x\n')).toEqual([
    { text: 'One, two' },
    { text: '{"a":1}\u2028x' },
  ]);
});

test.each(['jsonl', 'json', 'csv', 'tsv', 'txt', 'xlsx', 'parquet'])('an empty .%s has no rows', async (extension) => {
  expect(await read(`a.${extension}`, '')).toEqual([]);
});

test('files of several formats follow each other, and --limit counts across them', async () => {
  const work = new Workdir();
  const paths = [work.write('a.csv', 'n\nx\ny\n'), work.write('b.jsonl', numbered(5))].map((name) => work.path(name));
  expect((await rowsOf(paths, { limit: 3 })).map(({ json }) => json)).toEqual(['{"n":"x"}', '{"n":"y"}', '{"n":0}']);
  expect((await readRows(paths)).expectedRows).toBe(7);
});

test('a sample is in input order, and the same for the same seed', async () => {
  const sample = async (seed?: number) =>
    (await valuesIn('a.jsonl', numbered(20_000), { sample: 20, seed })).map((row: any) => row.n);
  const first = await sample();
  expect(new Set(first).size).toBe(20);
  expect(first).toEqual(first.toSorted((a, b) => a - b));
  expect(await sample()).toEqual(first);
  expect(await sample(7)).not.toEqual(first);
});

test('a sample is uniform', async () => {
  async function* batches() {
    for (let start = 0; start < 20; start += 5) yield Array.from({ length: 5 }, (_, at) => Row.of(start + at));
  }
  const counts = Array.from({ length: 20 }, () => 0);
  for (let seed = 0; seed < 2000; seed++) {
    for (const { value } of await sampleRows(batches(), 4, seed)) counts[value as number]!++;
  }
  const chiSquared = counts.reduce((sum, count) => sum + (count - 400) ** 2 / 400, 0);
  // The 99.9th percentile for 19 degrees of freedom.
  expect(chiSquared).toBeLessThan(43.8);
});

test('our own records are read as their rows, with their indexes', async () => {
  const line = '{"index":41,"row":{"n":1.10},"answers":{},"error_kind":"timeout"}\n';
  expect((await read('a.jsonl', line)).map(({ index, json }) => [index, json])).toEqual([[41, '{"n":1.10}']]);
  expect((await read('a.jsonl', line, { keepRecords: true }))[0]?.json).toBe(line.trim());
});

test.each([
  ['{"n": 1.10}', '{"n":1.10}'],
  ['Win {cash}', '"Win {cash}"'],
])('the typed row %s', async (text, json) => {
  const rows = [];
  for await (const batch of typedRow(text).batches()) rows.push(...batch.map((row) => row.json));
  expect(rows).toEqual([json]);
});

test.each<[ReadOptions, string]>([
  [{ sheet: 'A' }, '--sheet is only for xlsx'],
  [{ delimiter: ';' }, '--delimiter is only for CSV and TSV'],
  [{ seed: 1 }, '--seed does nothing without --sample'],
  [{ limit: 1, sample: 1 }, 'not both'],
  [{ limit: 0 }, '--limit must be a whole number, 1 or more'],
  [{ encoding: 'ansi' }, '--encoding ansi is not known'],
  [{ inputFormat: 'parqet' }, 'Did you mean "parquet"?'],
])('refuses %j', async (options, message) => {
  await expect(read('a.jsonl', numbered(1), options)).rejects.toThrow(message);
});
