import type { Cell } from '../cell.js';
import { MAX_SHEET_COLUMNS } from '../limits.js';
import { RichText, type Sheet, type Workbook } from './workbook.js';
import type { Attributes } from './xml.js';

/** A row that has something in it. */
export interface SheetRow {
  /** As the spreadsheet shows it. */
  readonly number: number;
  /** With holes for empty cells, and none after the last that has a value. */
  readonly cells: Cell[];
}

export async function* sheetRows(workbook: Workbook, sheet: Sheet): AsyncGenerator<SheetRow[]> {
  const rows: SheetRow[] = [];
  const content = new RichText();
  let row: SheetRow = { number: 0, cells: [] };
  let cell: Attributes = {};
  let column = -1;
  let formula = '';
  let isInFormula = false;
  const chunks = workbook.archive.parse(sheet.part, {
    open(name, attributes) {
      content.open(name);
      isInFormula = name === 'f';
      if (name === 'row') {
        row = { number: Number(attributes().r ?? row.number + 1), cells: [] };
        column = -1;
      } else if (name === 'c') {
        cell = attributes();
        column = cell.r ? columnOf(cell.r) : column + 1;
        formula = '';
        if (column < 0 || column >= MAX_SHEET_COLUMNS)
          throw new Error(`row ${row.number} has a cell outside the sheet`);
      }
    },
    text(text) {
      if (isInFormula) formula += text;
      else content.add(text);
    },
    close(name) {
      content.close(name);
      isInFormula = false;
      if (name === 'c') {
        const value = cellOf(content.take(), formula, cell, workbook);
        if (value !== '') row.cells[column] = value;
      } else if (name === 'row' && row.cells.some((value) => typeof value !== 'string' || value.trim())) rows.push(row);
    },
  });
  for await (const _ of chunks) if (rows.length > 0) yield rows.splice(0);
}

function cellOf(text: string, formula: string, { t: type = 'n', s: style }: Attributes, workbook: Workbook): Cell {
  // Libraries save any text that starts with `=` as a formula that has no result yet.
  if (text === '') return formula && type !== 'str' ? `=${formula}` : '';
  if (type === 's') return workbook.strings[Number(text)] ?? missingString();
  if (type === 'b') return text === '1' || text === 'true';
  if (type === 'd') return text.replace(/T00:00:00Z?$/, '');
  const number = Number(text);
  if (type !== 'n' || !Number.isFinite(number)) return text;
  if (!Number.isSafeInteger(number) && /^-?[1-9]\d*$/.test(text)) return { digits: text };
  return workbook.formats[Number(style ?? 0)]?.(number) ?? number;
}

function missingString(): never {
  throw new Error('a cell points to text that is not there');
}

/** `C7` is column 2. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) column = column * 26 + (reference.charCodeAt(at) & 31);
  return column - 1;
}
