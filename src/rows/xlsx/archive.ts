import { type Entry, openPromise } from 'yauzl';
import { UsageError } from '../../errors.js';
import { grouped } from '../../text.js';
import { MAX_WORKBOOK_BYTES } from '../limits.js';
import { type Attributes, parseXml, type XmlHandler } from './xml.js';

/** The zip file that a workbook is. Nothing stays open between reads. */
export class Archive {
  private constructor(
    readonly path: string,
    /** By name in lower case, since the names of a workbook's parts ignore case. */
    readonly entries: ReadonlyMap<string, Entry>,
  ) {}

  static async open(path: string): Promise<Archive> {
    const entries = new Map<string, Entry>();
    let bytes = 0;
    for await (const entry of (await openPromise(path)).eachEntry()) {
      entries.set(entry.fileName.toLowerCase(), entry);
      // yauzl ends a read that gives more than the size stated here.
      bytes += entry.uncompressedSize;
    }
    if (bytes <= MAX_WORKBOOK_BYTES) return new Archive(path, entries);
    throw new UsageError(
      `${path} unpacks to ${grouped(bytes / 1e6)} MB, and the limit is ${grouped(MAX_WORKBOOK_BYTES / 1e6)} MB. Save the sheet as CSV.`,
    );
  }

  /** Parses one part, and pauses after each chunk. */
  async *parse(part: string, handler: XmlHandler): AsyncGenerator<void> {
    const entry = this.entries.get(part.toLowerCase());
    if (!entry) throw new Error(`it has no ${part}`);
    const zip = await openPromise(this.path, { autoClose: false });
    try {
      yield* parseXml((await zip.openReadStreamPromise(entry)).setEncoding('utf8'), handler);
    } finally {
      zip.close();
    }
  }

  async parseWhole(part: string, handler: XmlHandler): Promise<void> {
    for await (const _ of this.parse(part, handler));
  }

  /** The attributes of a part's elements that have one of some names, in order. */
  async elements(part: string, ...names: string[]): Promise<[name: string, attributes: Attributes][]> {
    const found: [string, Attributes][] = [];
    await this.parseWhole(part, {
      open(name, attributes) {
        if (names.includes(name)) found.push([name, attributes()]);
      },
    });
    return found;
  }
}
