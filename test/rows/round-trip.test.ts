import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cellsIn, textOf } from '../../src/rows/cell.js';
import { type Cell, writeTable } from '../../src/rows/table.js';
import { Workdir } from '../helpers/cli.js';
import { rowsOf } from './helpers.js';

const AWKWARD = [...Array.from('",;|\t\r\n <>&\'=-\\\u0007\u2028\ufeffé😀a0'), '_x0041_', '\r\n', '""'];
const text = fc.oneof(fc.string({ unit: fc.constantFrom(...AWKWARD) }), fc.string({ unit: 'grapheme' }));
const cell: fc.Arbitrary<Cell> = fc.oneof(
  { arbitrary: text, weight: 4 },
  fc.constantFrom<Cell>(null, true, false, { digits: '1.10' }, { digits: '1234567890123456789' }),
  fc.maxSafeInteger(),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
);
const name = fc.oneof(
  fc.constantFrom('10', '2', '__proto__', 'a.b', 'first name', 'x, y', 'a;b', 'Größe'),
  fc.stringMatching(/^[a-z_]{1,8}$/),
);
// With one column, a cell such as `a;b` cannot always be told from two.
const table = fc.uniqueArray(name, { minLength: 2, maxLength: 6 }).chain((columns) => {
  const row = fc.array(cell, { minLength: columns.length, maxLength: columns.length });
  const isFilled = (cells: Cell[]) => cells.some((each) => textOf(each).trim());
  return fc.record({ columns: fc.constant(columns), rows: fc.array(row.filter(isFilled), { maxLength: 8 }) });
});

test.each(['csv', 'tsv', 'xlsx', 'parquet'])('a table that is written as %s reads back the same', async (format) => {
  const path = new Workdir().path(`table.${format}`);
  await fc.assert(
    fc.asyncProperty(table, async ({ columns, rows }) => {
      await writeTable(path, columns, rows, { escapeFormulas: false });
      const back = await rowsOf(path);
      expect(back.map((row) => cellsIn(row, columns).map(textOf))).toEqual(rows.map((cells) => cells.map(textOf)));
    }),
    { seed: 4, numRuns: 150 },
  );
});
