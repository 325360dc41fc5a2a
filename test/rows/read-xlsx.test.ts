import { expect, test } from 'vitest';
import { read, sheet, valuesIn, type WorkbookParts, workbook } from './helpers.js';

const TABLE = sheet(['id', 'text'], ['1', 'Hi'], ['2', 'Bye']);
const ROWS = [
  { id: '1', text: 'Hi' },
  { id: '2', text: 'Bye' },
];
const NOTES = sheet(['Read me'], ['Exported in March']);

async function cellJson(xml: string, parts: Omit<WorkbookParts, 'sheets'> = {}): Promise<string | undefined> {
  const [row] = await read('a.xlsx', await workbook({ sheets: { A: sheet(['x'], [xml]) }, ...parts }));
  return row?.json.slice('{"x":'.length, -1);
}

test.each([
  ['<c><v>1.1000000000000001</v></c>', '1.1'],
  ['<c><v>1234567890123456789</v></c>', '1234567890123456789'],
  ['<c t="b"><v>0</v></c>', 'false'],
  ['<c t="e"><v>#N/A</v></c>', '"#N/A"'],
  ['<c><f>1+1</f><v>2</v></c>', '2'],
  ['<c t="str"><f>A1</f><v>007</v></c>', '"007"'],
  ['<c><f>1+1</f><v/></c>', '"=1+1"'],
  ['&#128512; &lt;&amp;lt; a_x000D_b _x005F_x0041_', '"😀 <&lt; a\\rb _x0041_"'],
])('the cell %s', async (xml, json) => {
  expect(await cellJson(xml)).toBe(json);
});

test('shared text is joined from its runs, without phonetic guides', async () => {
  const strings = ['<t>unused</t>', '<r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh>'];
  expect(await cellJson('<c t="s"><v>1</v></c>', { strings })).toBe('"東京"');
});

test.each<[number | string, number, string]>([
  [14, 45_322, '"2024-01-31"'],
  [14, 1, '"1900-01-01"'],
  [22, 45_361.104166666664, '"2024-03-10T02:30:00"'],
  ['[$-407]d\\. mmmm yyyy', 45_322, '"2024-01-31"'],
  ['h:mm AM/PM', 0.75, '"18:00:00"'],
  ['[h]:mm', 1.25, '"30:00:00"'],
  ['00000', 501, '"00501"'],
  ['0.0 &quot;days&quot;;[Red]0.0', 1.5, '1.5'],
  ['General', 3, '3'],
  [10, 0.25, '0.25'],
])('the format %s on %d', async (format, value, json) => {
  expect(await cellJson(`<c s="1"><v>${value}</v></c>`, { formats: [format] })).toBe(json);
});

test('dates of an old Mac workbook', async () => {
  expect(await cellJson('<c s="1"><v>43860</v></c>', { formats: [14], is1904: true })).toBe('"2024-01-31"');
});

test.each<[string, WorkbookParts]>([
  ['a title', { sheets: { A: sheet(['Tickets'], []) + TABLE } }],
  ['empty rows and an empty first column', { sheets: { A: `<row/>${TABLE.replaceAll('<row>', '<row><c/>')}<row/>` } }],
  ['notes before and after', { sheets: { A: NOTES, B: TABLE, C: NOTES, D: '' } }],
  ['a hidden sheet', { sheets: { A: sheet(['a', 'b'], ['c', 'd']), B: TABLE }, hidden: ['A'] }],
])('finds the table past %s', async (_, parts) => {
  expect(await valuesIn('a.XLSX', await workbook(parts))).toEqual(ROWS);
});

test('a cell far down and right of the header is kept', async () => {
  const filler = Array.from({ length: 300 }, () => ['3', 'x']);
  const content = await workbook({ sheets: { A: TABLE + sheet(...filler, ['4', '<c r="D304"><v>9</v></c>']) } });
  expect((await valuesIn('a.xlsx', content)).at(-1)).toEqual({ id: '4', text: '', column_4: 9 });
});

test('of two tables, the user chooses by name or number', async () => {
  const content = await workbook({ sheets: { Old: sheet(['a', 'b'], ['c', 'd']), New: TABLE } });
  await expect(read('a.xlsx', content)).rejects.toThrow('several sheets: "Old", "New". Choose one with --sheet');
  await expect(read('a.xlsx', content, { sheet: 'Nwe' })).rejects.toThrow('Did you mean "New"?');
  for (const name of ['new', '2']) expect(await valuesIn('a.xlsx', content, { sheet: name })).toEqual(ROWS);
});

test('a workbook that unpacks past the limit is refused from its listing', async () => {
  const content = await workbook({ sheets: { A: TABLE } });
  const unpackedSize = content.lastIndexOf('PK\u0001\u0002') + 24;
  content.writeUInt32LE(3_000_000_000, unpackedSize);
  await expect(read('a.xlsx', content)).rejects.toThrow('unpacks to 3,000 MB, and the limit is 1,000 MB');
});

test('damage and other formats are refused', async () => {
  const unclosed = await workbook({ sheets: { A: `${TABLE}<row><c>` } });
  await expect(read('a.xlsx', unclosed)).rejects.toThrow(/Cannot read .*a\.xlsx as xlsx/);
  await expect(read('a.xlsx', 'id,text\n1,Hi\n')).rejects.toThrow(/Cannot read .*a\.xlsx as xlsx/);
  await expect(read('a.xls', 'anything')).rejects.toThrow('Save it as .xlsx or .csv');
});
