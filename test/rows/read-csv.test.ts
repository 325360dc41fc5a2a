import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { sharedPath } from '../helpers/cli.js';
import { read, rowsOf, valuesIn } from './helpers.js';

const CLEAN = 'id,text\n1,Café €5\n2,"Yes, twice"\n3,Fine\n';
const ROWS = [
  { id: '1', text: 'Café €5' },
  { id: '2', text: 'Yes, twice' },
  { id: '3', text: 'Fine' },
];
const withDelimiter = (delimiter: string) =>
  `id,text\n1,Café €5\n2,Yes¸ twice\n3,Fine\n`.replaceAll(',', delimiter).replace('¸', ',');
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');

describe('a table as people save it gives the rows of the clean one', () => {
  test.each<[string, string | Uint8Array, string?]>([
    ['clean', CLEAN],
    ['UTF-8 with a byte order mark', `\ufeff${CLEAN}`],
    ['UTF-16 LE', utf16(CLEAN)],
    ['UTF-16 BE', utf16(CLEAN).swap16()],
    ["Excel's Unicode text", utf16(withDelimiter('\t')), 'rows.txt'],
    ['semicolons', withDelimiter(';')],
    ['tabs', withDelimiter('\t')],
    ['pipes', withDelimiter('|')],
    ['a sep= line', `sep=;\r\n${withDelimiter(';')}`],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    ['no last newline', CLEAN.trimEnd()],
    ['empty rows', `\n${CLEAN.replace('2,', '\n,\n2,')}\n\n`],
    ['a title', `Tickets of March\n\n${CLEAN}`],
    ['a title right above the header', `Tickets\n${CLEAN}`],
    ['a title as a spreadsheet saves it', `Tickets of March,\n,\n${CLEAN}`],
    ['spaces around names', CLEAN.replace('id,text', ' id , text ')],
    ['a space after each comma', CLEAN.replace(/^(\w+),/gm, '$1, ')],
    ['a delimiter after each row', CLEAN.replaceAll('\n', ',\n')],
    ['an extension in capitals', CLEAN, 'ROWS.CSV'],
    ['no extension', CLEAN, 'rows'],
    ['gzip', gzipSync(CLEAN), 'rows.csv.gz'],
  ])('%s', async (_, content, name = 'rows.csv') => {
    expect(await valuesIn(name, content)).toEqual(ROWS);
  });

  test('names of groups above the header', async () => {
    expect(await valuesIn('a.csv', 'Ticket,,Money,\nid,text,net,tax\n1,Hi,5,1\n')).toEqual([
      { id: '1', text: 'Hi', net: '5', tax: '1' },
    ]);
  });
});

test('one column keeps its commas and semicolons', async () => {
  const texts = ['Hello, world', 'One; two', 'Well, no', 'Plain'];
  expect(await valuesIn('a.csv', `text\n${texts.join('\n')}\n`)).toEqual(texts.map((text) => ({ text })));
});

test.each([
  ['text', 'Hello,world'],
  ['mood (good|bad)', 'Fine'],
])('one column named %s with the one row %s', async (name, text) => {
  expect(await valuesIn('a.csv', `${name}\n${text}\n`)).toEqual([{ [name]: text }]);
});

test.each([',', ';'])('a title that may as well name the only column is refused, with both ways out', async (mark) => {
  const lines = [`Smith${mark}John`, `Doe${mark}Jane`];
  const content = `name\n${lines.join('\n')}\n`;
  await expect(read('a.csv', content)).rejects.toThrow(
    new RegExp(`a.csv:2: this line may be a header.*--delimiter '${mark}' if it is the header, or --delimiter tab`),
  );
  expect(await valuesIn('a.csv', content, { delimiter: mark })).toEqual([{ Smith: 'Doe', John: 'Jane' }]);
  expect(await valuesIn('a.csv', content, { delimiter: 'tab' })).toEqual(lines.map((name) => ({ name })));
});

test('quotes in an unquoted cell and line breaks in a quoted one are text', async () => {
  expect(await valuesIn('a.csv', 'id,text\n1,a 5" nail\n2,"two\r\nlines"\n3,"Hi" she said\n')).toEqual([
    { id: '1', text: 'a 5" nail' },
    { id: '2', text: 'two\r\nlines' },
    { id: '3', text: '"Hi" she said' },
  ]);
});

test('cells stay text, names keep their order, and a repeated name loses no value', async () => {
  const [row] = await read('a.csv', '10,2,__proto__,a,a,\n007,1.10,x,y,z,w\n');
  expect(row?.json).toBe('{"10":"007","2":"1.10","__proto__":"x","a":"y","a_2":"z","column_6":"w"}');
});

test('a ragged row fails alone, with its line and its text', async () => {
  const rows = await read('a.csv', 'id,text\n1,"two\nlines"\n2,too,many\n3\n4,fine\n');
  expect(rows.map(({ error }) => error?.replace(/.*, line/, 'line'))).toEqual([
    undefined,
    'line 4: 3 cells, but the header has 2.',
    'line 5: 1 cell, but the header has 2.',
    undefined,
  ]);
  expect(rows[1]?.value).toBe('2,too,many');
});

test.each(['', '9,"quoted, later"\n', '9,a nail of 5"\n'])(
  'an unclosed quote spoils only its own line',
  async (end) => {
    const rows = await read('a.csv', `id,text\n1,"never closed\n${'2,fine\n'.repeat(20_000)}${end}`);
    expect(rows.filter(({ error }) => error).map(({ error }) => error)).toEqual([
      expect.stringContaining('line 2: a quote opens here'),
    ]);
    expect(rows).toHaveLength(end ? 20_002 : 20_001);
  },
);

test.each(['Hi John,\nThanks, that works.\nBest,\nJane', 'Jane Doe,\n12 High St,\nLeeds,\nUK'])(
  'a cell with a comma on each line is not taken for rows',
  async (text) => {
    expect(await valuesIn('a.csv', `text,label\n"${text}",good\nFine,bad\n`)).toEqual([
      { text, label: 'good' },
      { text: 'Fine', label: 'bad' },
    ]);
  },
);

test('a cell of many lines is read up to the limit, and refused beyond it', async () => {
  const file = (lines: number) => `id,text\n1,"${`${'a ""b"" '.repeat(100)}\n`.repeat(lines)}"\n2,x\n`;
  expect((await valuesIn('a.csv', file(2000))).map(({ text }: any) => text.length)).toEqual([601 * 2000, 1]);
  await expect(read('a.csv', file(21_000))).rejects.toThrow('a.csv:2: this row has over 16,000,000 characters');
});

test('TSV that was written with no quoting keeps its stray quotes', async () => {
  const texts = ['"Never closed', 'Fine', 'Fine too', 'A nail of 5"'];
  const content = `id\ttext\n${texts.map((text) => `1\t${text}\n`).join('')}`;
  expect(await valuesIn('a.tsv', content)).toEqual(texts.map((text) => ({ id: '1', text })));
});

test('bytes that are not UTF-8 are refused at once, with their line, however late they come', async () => {
  const content = Buffer.from(`id,text\n${'1,fine\n'.repeat(30_000)}2,Caf\xe9 \x805\n`, 'latin1');
  await expect(read('a.csv', content, { limit: 1 })).rejects.toThrow(/a\.csv:30002: .*--encoding windows-1252/);
  expect((await valuesIn('a.csv', content, { encoding: 'windows-1252' })).at(-1)).toEqual({ id: '2', text: 'Café €5' });
});

test('East Asian encodings are known', async () => {
  const content = Buffer.from('text\n\x93\xfa\x96\x7b\n', 'latin1');
  expect(await valuesIn('a.csv', content, { encoding: 'shift_jis' })).toEqual([{ text: '日本' }]);
});

test('--delimiter decides', async () => {
  expect(await valuesIn('a.csv', 'a:b,c\n1:2,3\n', { delimiter: ':' })).toEqual([{ a: '1', 'b,c': '2,3' }]);
});

const spectrum = sharedPath('data/formats/csv-spectrum');
test.skipIf(!spectrum)('the csv-spectrum cases match', async () => {
  const names = readdirSync(join(spectrum ?? '', 'csvs'));
  expect(names).toHaveLength(11);
  for (const name of names) {
    const expected = JSON.parse(readFileSync(join(spectrum ?? '', 'json', name.replace('.csv', '.json')), 'utf8'));
    const rows = await rowsOf(join(spectrum ?? '', 'csvs', name));
    expect(
      rows.map(({ value }) => value),
      name,
    ).toEqual(expected);
  }
});

const spam = sharedPath('data/labelled/sms-spam/spam.csv');
test.skipIf(!spam)('spam.csv needs its encoding, and then gives every row', async () => {
  await expect(rowsOf(spam ?? '')).rejects.toThrow('--encoding windows-1252');
  const rows = await rowsOf(spam ?? '', { encoding: 'windows-1252' });
  expect(rows).toHaveLength(5572);
  expect(rows.filter(({ error }) => error)).toEqual([]);
  expect(rows[5]?.json).toContain('å£1.50');
});
