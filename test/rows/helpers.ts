import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';
import { type ReadOptions, readRows } from '../../src/rows/read.js';
import type { Row } from '../../src/rows/row.js';
import { Workdir } from '../helpers/cli.js';

export async function rowsOf(paths: string | string[], options: ReadOptions = {}): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const batch of (await readRows([paths].flat(), options)).batches()) rows.push(...batch);
  return rows;
}

/** Saves a file and reads it. */
export function read(name: string, content: string | Uint8Array, options: ReadOptions = {}): Promise<Row[]> {
  const work = new Workdir();
  return rowsOf(work.path(work.write(name, content)), options);
}

export async function valuesIn(...args: Parameters<typeof read>): Promise<unknown[]> {
  return (await read(...args)).map(({ value }) => value);
}

export interface WorkbookParts {
  /** The XML inside each sheet's `sheetData`, by the sheet's name. */
  sheets: Record<string, string>;
  hidden?: string[];
  /** The XML inside each shared string. */
  strings?: string[];
  /** Style n + 1 has format n: a built-in one's number, or a code. */
  formats?: (number | string)[];
  is1904?: boolean;
}

/** A workbook with shared strings and styles, as Excel lays one out. */
export function workbook({ sheets, hidden = [], strings = [], formats = [], is1904 }: WorkbookParts): Promise<Buffer> {
  const names = Object.keys(sheets);
  const link = (id: string, type: string, target: string) =>
    `<Relationship Id="${id}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/${type}" Target="${target}"/>`;
  const tabs = names.map(
    (name, at) => `<sheet name="${name}" r:id="s${at}"${hidden.includes(name) ? ' state="hidden"' : ''}/>`,
  );
  const links = names.map((_, at) => link(`s${at}`, 'worksheet', `/xl/sheet${at}.xml`));
  const codes = formats.map((code, at) =>
    typeof code === 'string' ? `<numFmt numFmtId="${164 + at}" formatCode="${code}"/>` : '',
  );
  const styles = formats.map((code, at) => `<xf numFmtId="${typeof code === 'string' ? 164 + at : code}"/>`);
  const parts: Record<string, string> = {
    '_rels/.rels': `<Relationships>${link('w', 'officeDocument', 'xl/workbook.xml')}</Relationships>`,
    'xl/workbook.xml': `<workbook><workbookPr date1904="${is1904 ? 1 : 0}"/><sheets>${tabs.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${links.join('')}${link('t', 'sharedStrings', 'strings.xml')}${link('y', 'styles', 'styles.xml')}</Relationships>`,
    'xl/strings.xml': `<sst>${strings.map((xml) => `<si>${xml}</si>`).join('')}</sst>`,
    'xl/styles.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf/>${styles.join('')}</cellXfs></styleSheet>`,
  };
  names.forEach((name, at) => {
    parts[`xl/sheet${at}.xml`] = `<worksheet><sheetData>${sheets[name]}</sheetData></worksheet>`;
  });
  const zip = new ZipFile();
  for (const [part, xml] of Object.entries(parts)) zip.addBuffer(Buffer.from(xml), part);
  zip.end();
  return buffer(zip.outputStream);
}

/** Rows of text cells. A cell that starts with `<` is its own XML. */
export function sheet(...rows: string[][]): string {
  const cell = (text: string) => (text[0] === '<' ? text : `<c t="inlineStr"><is><t>${text}</t></is></c>`);
  return rows.map((cells) => `<row>${cells.map(cell).join('')}</row>`).join('');
}
