import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { UsageError } from '../../errors.js';
import type { Input } from './input.js';
import { countLines } from './lines.js';
import { peek } from './peek.js';

export interface Decoded {
  /** True when the bytes were not bare UTF-8, as is so for what Excel saves. */
  readonly isMarked: boolean;
  readonly chunks: AsyncIterable<string>;
}

/** Turns an input into text. A byte order mark decides the encoding, else `label`, else it is UTF-8. */
export async function decode(input: Input, label: string = 'utf-8'): Promise<Decoded> {
  const given = normalizeEncoding(label);
  if (!given || given === 'replacement') {
    throw new UsageError(`--encoding ${label} is not known. Use a name such as windows-1252, utf-16le or shift_jis.`);
  }
  // Adds the East Asian encodings, which take long to load.
  if (given !== 'utf-8') await import('@exodus/bytes/encoding.js');
  const { head, all } = await peek(input.bytes(), (chunks) => Buffer.concat(chunks).length >= 3);
  const marked = getBOMEncoding(Buffer.concat(head));
  return { isMarked: marked !== null || given !== 'utf-8', chunks: decodeChunks(all, marked ?? given, input.name) };
}

async function* decodeChunks(bytes: AsyncIterable<Buffer>, encoding: string, name: string): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  let line = 1;
  let isFirst = true;
  const decodeNext = (chunk: Buffer | undefined): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      const lenient = new TextDecoder(encoding).decode(chunk);
      if (isFirst) refuseBinary(lenient, name);
      // A later chunk may start in the middle of a good character.
      const before = (isFirst ? lenient : lenient.replace(/^\ufffd{1,3}/, '')).split('\ufffd', 1)[0] ?? '';
      throw new UsageError(
        `${name}:${line + countLines(before)}: this line is not valid ${encoding.toUpperCase()}. ` +
          `Name the file's encoding: add --encoding windows-1252 for Excel's plain CSV, or save it as UTF-8.`,
      );
    }
  };
  for await (const chunk of bytes) {
    const text = decodeNext(chunk);
    if (isFirst) refuseBinary(text, name);
    isFirst = false;
    line += countLines(text);
    if (text) yield text;
  }
  const rest = decodeNext(undefined);
  if (rest) yield rest;
}

function refuseBinary(start: string, name: string): void {
  if (!start.slice(0, 16).includes('\0') && !start.startsWith('PAR1\u0015')) return;
  throw new UsageError(
    `${name} is not text. If it is UTF-16 with no byte order mark, add --encoding utf-16le; ` +
      'if it is a workbook or Parquet, give it as a file named .xlsx or .parquet.',
  );
}
