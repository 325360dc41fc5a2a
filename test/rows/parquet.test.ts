import { asyncBufferFromFile, parquetMetadataAsync } from 'hyparquet';
import { parquetWriteBuffer, type SchemaElement } from 'hyparquet-writer';
import { expect, test } from 'vitest';
import { cellsIn } from '../../src/rows/cell.js';
import { readRows } from '../../src/rows/read.js';
import { type Cell, writeTable } from '../../src/rows/table.js';
import { Workdir } from '../helpers/cli.js';
import { read, rowsOf } from './helpers.js';

const TYPED: [element: Omit<SchemaElement, 'name'>, stored: unknown, json: string][] = [
  [{ type: 'INT64' }, 1234567890123456789n, '1234567890123456789'],
  [{ type: 'INT32', converted_type: 'UINT_8' }, 200, '200'],
  [{ type: 'FLOAT' }, 0.1, '0.1'],
  [{ type: 'DOUBLE' }, NaN, '"NaN"'],
  [{ type: 'INT32', converted_type: 'DATE' }, 19_753, '"2024-01-31"'],
  [
    { type: 'INT64', logical_type: { type: 'TIMESTAMP', unit: 'NANOS', isAdjustedToUTC: false } },
    -1n,
    '"1969-12-31T23:59:59.999999999"',
  ],
  [{ type: 'INT64', converted_type: 'TIMESTAMP_MICROS' }, 1_500_000n, '"1970-01-01T00:00:01.500Z"'],
  [{ type: 'INT64', converted_type: 'DECIMAL', scale: 2, precision: 5 }, 110n, '1.10'],
  [
    { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 13, converted_type: 'DECIMAL', scale: 2, precision: 30 },
    -123456789012345678901205n,
    '-1234567890123456789012.05',
  ],
];

async function storedTypes(path: string): Promise<unknown[]> {
  const { schema } = await parquetMetadataAsync(await asyncBufferFromFile(path));
  return schema.slice(1).map(({ type, converted_type }) => converted_type ?? type);
}

test.each(TYPED)('a column of %j is read exactly, and written back with its type', async (element, stored, json) => {
  const work = new Workdir();
  const schema: SchemaElement[] = [
    { name: 'root', num_children: 1 },
    { ...element, name: 'x', repetition_type: 'OPTIONAL' },
  ];
  const bytes = parquetWriteBuffer({ schema, columnData: [{ name: 'x', data: [stored, null] }] });
  const [input, output] = [work.path(work.write('in.parquet', new Uint8Array(bytes))), work.path('out.parquet')];
  const cells = (await rowsOf(input)).map((row) => cellsIn(row, ['x']));
  await writeTable(output, ['x'], cells, { dialect: (await readRows([input])).dialect });
  for (const path of [input, output]) {
    expect((await rowsOf(path)).map((row) => row.json)).toEqual([`{"x":${json}}`, '{"x":null}']);
  }
  expect(await storedTypes(output)).toEqual(await storedTypes(input));
});

test('lists stay lists, with their long numbers', async () => {
  const schema: SchemaElement[] = [
    { name: 'root', num_children: 1 },
    { name: 'ids', repetition_type: 'OPTIONAL', converted_type: 'LIST', num_children: 1 },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    { name: 'element', repetition_type: 'OPTIONAL', type: 'INT64' },
  ];
  const bytes = parquetWriteBuffer({ schema, columnData: [{ name: 'ids', data: [[1234567890123456789n, 2n], []] }] });
  const rows = await read('a.parquet', new Uint8Array(bytes));
  expect(rows.map(({ json }) => json)).toEqual(['{"ids":[1234567890123456789,2]}', '{"ids":[]}']);
});

test('a large row group is read in parts, with no row lost or repeated', async () => {
  const data = Array.from({ length: 40_001 }, (_, n) => n);
  const bytes = parquetWriteBuffer({
    columnData: [{ name: 'n', data, type: 'INT32' }],
    rowGroupSize: 35_000,
    pageSize: 4096,
  });
  expect((await read('a.parquet', new Uint8Array(bytes))).map(({ value }: any) => value.n)).toEqual(data);
});

test.each<[Cell[], string]>([
  [[1, null, { digits: '1234567890123456789' }], 'INT64'],
  [[1, '', 0.5, { digits: '3.0' }], 'DOUBLE'],
  [[true, null], 'BOOLEAN'],
  [[0.5, { digits: '1234567890123456789' }], 'UTF8'],
  [[{ digits: '1.10' }], 'UTF8'],
  [[1, 'one'], 'UTF8'],
  [['007'], 'UTF8'],
])('%j is stored as %s', async (cells, type) => {
  const path = new Workdir().path('a.parquet');
  await writeTable(
    path,
    ['x'],
    cells.map((cell) => [cell]),
  );
  expect(await storedTypes(path)).toEqual([type]);
});
