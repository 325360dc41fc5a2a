import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compactJson, membersOf } from '../../src/rows/exact-json.js';
import { fieldJson } from '../../src/rows/fields.js';
import { Row } from '../../src/rows/row.js';
import { read, valuesIn } from './helpers.js';

const ROWS = [
  { id: 1, text: 'Café ], "x" \\' },
  { id: 2, tags: [{ a: null }] },
];
const JSONL = ROWS.map((row) => `${JSON.stringify(row)}\n`).join('');
const EXACT = '{"10":1234567890123456789,"2":1.10,"__proto__":{"n":1e3},"text":"a\u2028b 👩‍💻"}';

test.each<[string, string, string | Uint8Array]>([
  ['JSONL', 'a.jsonl', JSONL],
  ['CRLF and empty lines', 'a.ndjson', JSONL.replaceAll('\n', '\r\n\r\n')],
  ["PowerShell's UTF-16", 'a.jsonl', Buffer.from(`\ufeff${JSONL}`, 'utf16le')],
  ['files with byte order marks, joined', 'a.jsonl', JSONL.replace(/^\{/gm, '\ufeff{')],
  ['JSONL named .json', 'a.json', JSONL],
  ['gzip', 'a.jsonl.gz', gzipSync(JSONL)],
  ['an array', 'a.json', JSON.stringify(ROWS)],
  ['an indented array', 'a.json', JSON.stringify(ROWS, null, 2)],
  ['an indented array named .jsonl', 'a.jsonl', JSON.stringify(ROWS, null, 2)],
  ['what jq prints', 'a.json', ROWS.map((row) => JSON.stringify(row, null, 2)).join('\n')],
])('reads %s', async (_, name, content) => {
  expect(await valuesIn(name, content)).toEqual(ROWS);
});

test.each([
  ['a.jsonl', `${EXACT.replaceAll('":', '": ')}\n`],
  ['a.json', `[\n${EXACT}\n]`],
])('%s keeps numbers and the order of keys as written', async (name, content) => {
  expect((await read(name, content)).map(({ json }) => json)).toEqual([EXACT]);
});

test('a field is found by another case, a path or a name with a dot, and keeps its digits', () => {
  const row = Row.parse(
    '{"Price": 1.10, "a.b": "dotted", "a": {"b": "nested", "c": [0, 2.50]}, "x": 1, "X": 2, "Yy": 1, "yY": 2}',
  );
  const names = ['price', 'a.b', 'A.c.1', 'X', 'yy'];
  expect(names.map((name) => fieldJson(row, name))).toEqual(['1.10', '"dotted"', '2.50', '2', undefined]);
});

test("Python's NaN is a missing value", async () => {
  const [row] = await read('a.jsonl', '{"a": NaN, "b": [-Infinity], "c": "x: NaN"}\n');
  expect(row?.json).toBe('{"a":null,"b":["-Infinity"],"c":"x: NaN"}');
});

test('a broken line fails alone, with its number', async () => {
  const rows = await read('a.jsonl', '{"a":1}\n\n{"a":\n{"a":3}\n');
  expect(rows.map(({ value }) => value)).toEqual([{ a: 1 }, '{"a":', { a: 3 }]);
  expect(rows[1]?.error).toContain('line 3: not valid JSON');
});

test('a row that is nested too deeply fails alone', async () => {
  const rows = await read('a.jsonl', `{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}\n{"a":1}\n`);
  expect(rows.map(({ error }) => error)).toEqual([expect.stringContaining('more than 500 levels'), undefined]);
});

test.each(
  [
    ['a.jsonl', 'id,text\n1,Hi\n', 'is not JSON'],
    ['a.json', '[{"a":1},\n{"a":2', 'a.json:1: the JSON that starts here never ends'],
    ['a.csv', '{"a":1}\n', 'does not look like CSV'],
    ['a.jsonl', `{"a":1}\n"${'x'.repeat(16_100_000)}"\n`, 'a.jsonl:2: this row has over 16,000,000 characters'],
    ['a.jsonl.gz', gzipSync(JSONL).subarray(0, 30), 'gzip data is damaged'],
  ].map(([name, content, message]) => ({ name, content, message })),
)('refuses: $message', async ({ name, content, message }) => {
  await expect(read(name as string, content as string)).rejects.toThrow(message as string);
});

test('compacting and splitting agree with JSON.stringify', () => {
  const values = fc.array(fc.jsonValue({ stringUnit: fc.constantFrom(...Array.from('"\\ \n[]{},:aé😀')) }));
  fc.assert(
    fc.property(values, (list) => {
      const object = Object.fromEntries(list.map((value, at) => [`"k:${at}\\`, value]));
      expect(compactJson(JSON.stringify(list, null, '\t').replaceAll('é', '\\u00e9'))).toBe(JSON.stringify(list));
      for (const whole of [list, object]) {
        const expected = Object.entries(whole).map(([name, value]) => [name, JSON.stringify(value)]);
        expect(membersOf(JSON.stringify(whole))).toEqual(expected);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
