import { PassThrough } from 'node:stream';
import { ZipFile } from 'yazl';
import { type Cell, doubleOf, textOf } from '../cell.js';
import type { TableSpec, TableWriter } from '../table.js';
import { checkFitsSheet } from './fit.js';
import { escapeCell } from './xml.js';

const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const LINKS = `${SCHEMAS}/officeDocument/2006/relationships`;
const SPREADSHEET = 'application/vnd.openxmlformats-officedocument.spreadsheetml';
/** Excel shows and saves only 15 digits of a whole number. */
const LONGEST_NUMBER = 1e15;
const HEADER_STYLE = ' s="1"';

const FIXED_PARTS = {
  '[Content_Types].xml':
    `<Types xmlns="${SCHEMAS}/package/2006/content-types">` +
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>' +
    '<Default Extension="xml" ContentType="application/xml"/>' +
    `<Override PartName="/xl/workbook.xml" ContentType="${SPREADSHEET}.sheet.main+xml"/>` +
    `<Override PartName="/xl/styles.xml" ContentType="${SPREADSHEET}.styles+xml"/>` +
    `<Override PartName="/xl/worksheets/sheet1.xml" ContentType="${SPREADSHEET}.worksheet+xml"/></Types>`,
  '_rels/.rels': links({ officeDocument: 'xl/workbook.xml' }),
  'xl/_rels/workbook.xml.rels': links({ worksheet: 'worksheets/sheet1.xml', styles: 'styles.xml' }),
  'xl/workbook.xml':
    `<workbook ${MAIN} xmlns:r="${LINKS}"><bookViews><workbookView/></bookViews>` +
    '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>',
  'xl/styles.xml':
    `<styleSheet ${MAIN}><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>` +
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">' +
    '<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>' +
    '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>' +
    '<cellXfs count="2"><xf xfId="0"/><xf xfId="0" fontId="1" applyFont="1"/></cellXfs>' +
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
};

/** Streams one sheet under a bold header that stays in view. Text is held in the cells, so none is kept in memory. */
export function xlsxWriter({ columns, destination }: TableSpec): TableWriter {
  checkFitsSheet(columns, 0);
  const letters = columns.map((_, position) => lettersOf(position));
  const sheet = new PassThrough();
  const zip = new ZipFile();
  for (const [part, xml] of Object.entries(FIXED_PARTS)) zip.addBuffer(Buffer.from(DECLARATION + xml), part);
  zip.addReadStream(sheet, 'xl/worksheets/sheet1.xml', { compressionLevel: 3 });
  zip.end();
  let fail: ((error: unknown) => void) | undefined;
  let failure: unknown;
  const saved = (async () => {
    for await (const bytes of zip.outputStream) await destination.write(bytes);
  })();
  saved.catch((error: unknown) => {
    failure = error;
    fail?.(error);
  });

  let rowCount = 0;
  const rowXml = (cells: readonly Cell[], style: string = ''): string => {
    const number = ++rowCount;
    let xml = `<row r="${number}">`;
    cells.forEach((cell, position) => (xml += cellXml(cell, `r="${letters[position]}${number}"${style}`)));
    return `${xml}</row>`;
  };
  const write = (rows: readonly (readonly Cell[])[]): Promise<void> =>
    new Promise((resolve, reject) => {
      if (failure) throw failure;
      fail = reject;
      let xml = rowCount === 0 ? sheetStart(columns, rows) + rowXml(columns, HEADER_STYLE) : '';
      for (const cells of rows) {
        checkFitsSheet(cells, rowCount);
        xml += rowXml(cells);
      }
      sheet.write(xml, () => resolve());
    });
  return {
    write,
    async end() {
      await write([]);
      sheet.end('</sheetData></worksheet>');
      await saved;
    },
  };
}

function sheetStart(columns: readonly string[], firstRows: readonly (readonly Cell[])[]): string {
  const widths = columns.map((name, position) => {
    const longest = firstRows.reduce((most, cells) => Math.max(most, textOf(cells[position]).length), name.length);
    return `<col min="${position + 1}" max="${position + 1}" width="${Math.min(longest + 3, 80)}" customWidth="1"/>`;
  });
  return (
    `${DECLARATION}<worksheet ${MAIN}><sheetViews><sheetView workbookViewId="0">` +
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>' +
    `<cols>${widths.join('')}</cols><sheetData>`
  );
}

function cellXml(cell: Cell, attributes: string): string {
  if (cell === null || cell === undefined || cell === '') return '';
  if (typeof cell === 'boolean') return `<c ${attributes} t="b"><v>${Number(cell)}</v></c>`;
  const number = doubleOf(cell);
  if (number !== undefined && Math.abs(number) < LONGEST_NUMBER) return `<c ${attributes}><v>${number}</v></c>`;
  return `<c ${attributes} t="inlineStr"><is><t xml:space="preserve">${escapeCell(textOf(cell))}</t></is></c>`;
}

/** Column 26 is `AA`. */
function lettersOf(position: number): string {
  return (position < 26 ? '' : lettersOf(Math.floor(position / 26) - 1)) + String.fromCharCode(65 + (position % 26));
}

function links(targets: Record<string, string>): string {
  const each = Object.entries(targets).map(
    ([type, target], at) => `<Relationship Id="rId${at + 1}" Type="${LINKS}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each.join('')}</Relationships>`;
}
