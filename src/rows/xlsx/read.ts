import { UsageError } from '../../errors.js';
import { didYouMean } from '../../text.js';
import { jsonOf, textOf } from '../cell.js';
import { findHeader, Header } from '../input/header.js';
import type { ReadOptions } from '../input/options.js';
import type { Reading } from '../input/reading.js';
import type { Row } from '../row.js';
import { type SheetRow, sheetRows } from './sheet.js';
import { openWorkbook, type Sheet, type Workbook } from './workbook.js';

const SAMPLE_ROWS = 100;

/** Where the table lies in a sheet. */
interface Layout {
  readonly sheet: Sheet;
  readonly header: SheetRow | undefined;
  /** The first column in use, and one past the last. */
  readonly left: number;
  readonly right: number;
  /** Below the header. */
  readonly rowCount: number;
}

/** Looks through the whole sheet first: a column may begin in any row, and damage should cost no request. */
export async function openXlsx(path: string, options: ReadOptions): Promise<Reading> {
  const workbook = await openWorkbook(path);
  const sheet = options.sheet === undefined ? await onlyTable(workbook) : sheetNamed(workbook, options.sheet);
  const { header: top, left, right, rowCount } = await layoutOf(workbook, sheet, Infinity);
  const header = new Header(Array.from({ length: right - left }, (_, at) => textOf(top?.cells[left + at])));
  async function* batches(): AsyncGenerator<Row[]> {
    for await (const rows of sheetRows(workbook, sheet)) {
      yield rows
        .filter(({ number }) => number > (top?.number ?? 0))
        .map(({ cells }) => header.rowOfJson(cells.slice(left).map(jsonOf)));
    }
  }
  // Excel takes a CSV with no byte order mark for the local code page.
  return { columns: header.names, dialect: { hasBom: true }, rowCount, batches: { [Symbol.asyncIterator]: batches } };
}

function sheetNamed({ sheets, archive }: Workbook, wanted: string): Sheet {
  const fold = (name: string): string => name.trim().normalize().toLowerCase();
  const sheet =
    sheets.find(({ name }) => name === wanted) ??
    sheets.find(({ name }) => fold(name) === fold(wanted)) ??
    sheets.filter(({ isHidden }) => !isHidden)[Number(wanted) - 1];
  if (sheet) return sheet;
  const names = sheets.map(({ name }) => name);
  throw new UsageError(
    `${archive.path} has no sheet "${wanted}".${didYouMean(wanted, names)} Its sheets are ${quoted(sheets)}.`,
  );
}

/** Passes over hidden sheets, empty ones and a column of notes. Between two tables, only the user can choose. */
async function onlyTable(workbook: Workbook): Promise<Sheet> {
  const visible = workbook.sheets.filter(({ isHidden }) => !isHidden);
  const layouts: Layout[] = [];
  if (visible.length > 1) for (const sheet of visible) layouts.push(await layoutOf(workbook, sheet, SAMPLE_ROWS));
  const isWide = ({ left, right }: Layout): boolean => right - left > 1;
  const isNotes = (layout: Layout): boolean =>
    !isWide(layout) &&
    layout.rowCount < SAMPLE_ROWS / 2 &&
    layouts.some((other) => isWide(other) && other.rowCount >= layout.rowCount);
  const tables = layouts.filter((layout) => layout.rowCount > 0 && !isNotes(layout)).map(({ sheet }) => sheet);
  if (tables.length <= 1) return tables[0] ?? visible[0] ?? (workbook.sheets[0] as Sheet);
  throw new UsageError(
    `${workbook.archive.path} has rows in several sheets: ${quoted(tables)}. Choose one with --sheet "${tables[0]?.name}".`,
  );
}

async function layoutOf(workbook: Workbook, sheet: Sheet, enoughRows: number): Promise<Layout> {
  const sample: SheetRow[] = [];
  const extent = { left: Infinity, right: 0, rowCount: 0 };
  const measure = ({ cells }: SheetRow): void => {
    extent.left = Math.min(
      extent.left,
      cells.findIndex((cell) => cell !== undefined),
    );
    extent.right = Math.max(extent.right, cells.length);
    extent.rowCount++;
  };
  for await (const rows of sheetRows(workbook, sheet)) {
    for (const row of rows) {
      if (sample.length < SAMPLE_ROWS) sample.push(row);
      else measure(row);
    }
    if (sample.length >= enoughRows) break;
  }
  const header = headerAmong(sample);
  if (!header) return { sheet, header, left: 0, right: 0, rowCount: 0 };
  sample.slice(sample.indexOf(header)).forEach(measure);
  return { sheet, header, ...extent, rowCount: extent.rowCount - 1 };
}

function headerAmong(sample: readonly SheetRow[]): SheetRow | undefined {
  const withGaps = sample.flatMap((row, at) =>
    row.number - 1 > (sample[at - 1]?.number ?? 0) ? [undefined, row] : row,
  );
  return withGaps[findHeader(withGaps.map((row) => Array.from(row?.cells ?? [], textOf)))];
}

function quoted(sheets: readonly Sheet[]): string {
  return sheets.map(({ name }) => `"${name}"`).join(', ');
}
