import {
  asyncBufferFromFile,
  cachedAsyncBuffer,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type SchemaElement,
} from 'hyparquet';
import { decompressLz4Raw, compressors as standard } from 'hyparquet-compressors';
import { UsageError } from '../../errors.js';
import type { Reading } from '../input/reading.js';
import { inBatches } from '../input/subset.js';
import { Row } from '../row.js';
import { codecOf, TIME_PARSERS as parsers } from './types.js';

const WINDOW_ROWS = 16_384;
const WINDOW_BYTES = 4_000_000;

const compressors = {
  ...standard,
  // A column of nulls has an empty page, at which this decoder throws.
  LZ4_RAW: (bytes: Uint8Array, length: number) => (length > 0 ? decompressLz4Raw(bytes, length) : new Uint8Array()),
};

export async function openParquet(path: string): Promise<Reading> {
  const file = await asyncBufferFromFile(path);
  const stored = await parquetMetadataAsync(file);
  const elements = parquetSchema(stored).children.map(({ element }) => element);
  const columns = elements.map(({ name }) => name);
  const repeated = columns.find((name, position) => columns.indexOf(name) !== position);
  if (repeated !== undefined) throw new UsageError(`${path} has two columns named "${repeated}". Rename one of them.`);
  const flat = elements.filter((element) => !element.num_children && element.repetition_type !== 'REPEATED');
  const metadata = { ...stored, schema: stored.schema.map((each) => (flat.includes(each) ? bare(each) : each)) };
  const fields = elements.map((element, position) => ({
    prefix: `${position > 0 ? ',' : ''}${JSON.stringify(element.name)}:`,
    codec: codecOf(flat.includes(element) ? element : { name: element.name }),
  }));

  function rowOf(values: readonly unknown[]): Row {
    let json = '{';
    fields.forEach(({ prefix, codec }, position) => {
      const value = values[position] ?? null;
      json += prefix + (value === null ? 'null' : codec.toJson(value as never));
    });
    return Row.parse(`${json}}`);
  }

  async function* batches(): AsyncGenerator<Row[]> {
    for (const windows of windowsOf(metadata, flat.length === elements.length)) {
      const group = cachedAsyncBuffer(file, { minSize: 0 });
      for (const window of windows) {
        let rows: unknown[][] = [];
        const onComplete = (read: unknown[][]): void => void (rows = read);
        await parquetRead({ file: group, metadata, compressors, parsers, utf8: false, ...window, onComplete });
        for (const batch of inBatches(rows)) yield batch.map(rowOf);
      }
    }
  }
  const rowCount = Number(metadata.num_rows);
  return { columns, dialect: { schema: flat }, rowCount, batches: { [Symbol.asyncIterator]: batches } };
}

/** Without the annotation for which hyparquet would round a value. */
function bare(element: SchemaElement): SchemaElement {
  return codecOf(element).isRaw ? { ...element, converted_type: undefined, logical_type: undefined } : element;
}

/** The ranges in which each row group is decoded. A nested column can only be decoded whole. */
function windowsOf({ row_groups }: FileMetaData, isFlat: boolean): { rowStart: number; rowEnd: number }[][] {
  let end = 0;
  return row_groups.map(({ num_rows, total_byte_size }) => {
    const [start, rows] = [end, Number(num_rows)];
    end += rows;
    const count = isFlat ? Math.ceil(Math.max(rows / WINDOW_ROWS, Number(total_byte_size) / WINDOW_BYTES)) : 1;
    const edge = (at: number): number => start + Math.floor((rows * at) / count);
    return Array.from({ length: count }, (_, at) => ({ rowStart: edge(at), rowEnd: edge(at + 1) }));
  });
}
