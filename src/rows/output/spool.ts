import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const BATCH_BYTES = 262_144;

/** Where a piece of text lies in a spool. */
export type Span = readonly [start: number, end: number];

/** Lines that wait on disk. Its file has no name once it is open, so not even a killed run leaves it behind. */
export class Spool {
  #file: number | undefined;
  #size = 0;

  constructor(readonly folder: string) {}

  get isEmpty(): boolean {
    return this.#size === 0;
  }

  append(lines: readonly string[]): Span {
    const start = this.#size;
    if (lines.length === 0) return [start, start];
    const bytes = Buffer.from(`${lines.join('\n')}\n`);
    writeFileSync((this.#file ??= this.#open()), bytes);
    this.#size += bytes.length;
    return [start, this.#size];
  }

  read(span: Span): string[] {
    return this.#bytes(span).toString().split('\n').slice(0, -1);
  }

  *batches(): Generator<string[]> {
    for (let start = 0, length = BATCH_BYTES; start < this.#size; ) {
      const bytes = this.#bytes([start, Math.min(this.#size, start + length)]);
      const end = bytes.lastIndexOf('\n');
      if (end >= 0) yield bytes.toString('utf8', 0, end).split('\n');
      start += end + 1;
      length = end >= 0 ? BATCH_BYTES : length * 2;
    }
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #bytes([start, end]: Span): Buffer {
    const bytes = Buffer.alloc(end - start);
    if (this.#file !== undefined) readSync(this.#file, bytes, 0, bytes.length, start);
    return bytes;
  }

  #open(): number {
    const path = join(this.folder, `.classifyq-${crypto.randomUUID()}`);
    const file = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    return file;
  }
}
