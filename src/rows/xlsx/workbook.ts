import { posix } from 'node:path';
import { Archive } from './archive.js';
import { type NumberFormat, numberFormat } from './number-format.js';
import { decodeXml, unescapeCell } from './xml.js';

export interface Sheet {
  readonly name: string;
  readonly part: string;
  readonly isHidden: boolean;
}

/** What is needed to read a workbook's sheets. */
export interface Workbook {
  readonly archive: Archive;
  readonly sheets: readonly Sheet[];
  readonly strings: readonly string[];
  /** By a cell's style number. */
  readonly formats: readonly (NumberFormat | undefined)[];
}

interface Link {
  readonly id: string | undefined;
  readonly type: string;
  readonly part: string;
}

export async function openWorkbook(path: string): Promise<Workbook> {
  const archive = await Archive.open(path);
  const main = partOfType(await linksOf(archive, ''), 'officeDocument') ?? 'xl/workbook.xml';
  const links = await linksOf(archive, main);
  const elements = await archive.elements(main, 'sheet', 'workbookPr');
  const is1904 = elements.some(([, { date1904 }]) => date1904 === '1' || date1904 === 'true');
  const sheets = elements.flatMap(([, attributes]) => {
    const id = Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1];
    const link = links.find((each) => each.id === id && each.type === 'worksheet');
    const { name = '', state = 'visible' } = attributes;
    return link ? { name: decodeXml(name), part: link.part, isHidden: state !== 'visible' } : [];
  });
  if (sheets.length === 0) throw new Error('it has no worksheet');
  const [strings, styles] = [partOfType(links, 'sharedStrings'), partOfType(links, 'styles')];
  return {
    archive,
    sheets,
    strings: strings ? await sharedStrings(archive, strings) : [],
    formats: styles ? await cellFormats(archive, styles, is1904) : [],
  };
}

/** Gathers a cell's or a shared string's text from its runs, without the phonetic guides that Japanese text carries. */
export class RichText {
  #text = '';
  #isInText = false;
  #isInGuide = false;

  open(name: string): void {
    if (name === 'rPh') this.#isInGuide = true;
    this.#isInText = (name === 't' || name === 'v') && !this.#isInGuide;
  }

  close(name: string): void {
    if (name === 'rPh') this.#isInGuide = false;
    this.#isInText = false;
  }

  add(text: string): void {
    if (this.#isInText) this.#text += text;
  }

  take(): string {
    const text = unescapeCell(this.#text);
    this.#text = '';
    return text;
  }
}

async function linksOf(archive: Archive, part: string): Promise<Link[]> {
  const folder = posix.dirname(part);
  const elements = await archive.elements(posix.join(folder, '_rels', `${posix.basename(part)}.rels`), 'Relationship');
  return elements.map(([, { Id, Type = '', Target = '' }]) => ({
    id: Id,
    type: posix.basename(Type),
    part: posix.resolve('/', folder, decodeXml(Target)).slice(1),
  }));
}

function partOfType(links: readonly Link[], type: string): string | undefined {
  return links.find((link) => link.type === type)?.part;
}

async function sharedStrings(archive: Archive, part: string): Promise<string[]> {
  const strings: string[] = [];
  const current = new RichText();
  await archive.parseWhole(part, {
    open: (name) => current.open(name),
    text: (text) => current.add(text),
    close: (name) => (name === 'si' ? strings.push(current.take()) : current.close(name)),
  });
  return strings;
}

async function cellFormats(archive: Archive, part: string, is1904: boolean): Promise<(NumberFormat | undefined)[]> {
  const codes = new Map<string, string>();
  const formats: (NumberFormat | undefined)[] = [];
  let list = '';
  for (const [name, attributes] of await archive.elements(part, 'numFmt', 'cellStyleXfs', 'cellXfs', 'xf')) {
    const { numFmtId = '0', formatCode = '' } = attributes;
    if (name === 'numFmt') codes.set(numFmtId, decodeXml(formatCode));
    else if (name !== 'xf') list = name;
    else if (list === 'cellXfs') formats.push(numberFormat(Number(numFmtId), codes.get(numFmtId), is1904));
  }
  return formats;
}
