import { createReadStream, statSync } from 'node:fs';
import { Socket } from 'node:net';
import { pipeline, type Readable } from 'node:stream';
import { codeOf, UsageError } from '../../errors.js';
import { causeOf } from '../file-errors.js';
import { peek } from './peek.js';

const CHUNK_BYTES = 65_536;

/** A file or standard input, as bytes. */
export class Input {
  /** For messages. */
  readonly name: string;
  /** False for a pipe, which can be read only once. */
  readonly isFile: boolean;
  #stream: Readable | undefined;

  constructor(readonly path: string) {
    const isStandard = path === '-' || path === '/dev/stdin';
    this.path = isStandard ? '-' : path;
    this.name = isStandard ? 'standard input' : path;
    try {
      this.isFile = !isStandard && statSync(path).isFile();
    } catch (error) {
      throw this.#unreadable(error);
    }
  }

  /** The content from its start, unpacked if it is gzip. */
  async *bytes(): AsyncGenerator<Buffer> {
    try {
      const { head, all } = await peek(this.#chunks(), (chunks) => Buffer.concat(chunks).length >= 2);
      const start = Buffer.concat(head);
      if (start[0] !== 0x1f || start[1] !== 0x8b) return yield* all;
      const { createGunzip } = await import('node:zlib');
      // A failure reaches us through the stream that is read.
      yield* pipeline(all, createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
    } catch (error) {
      if (codeOf(error) !== 'ERR_STREAM_PREMATURE_CLOSE') throw this.#unreadable(error);
    }
  }

  /** Also ends a read that is waiting for a pipe. */
  close(): void {
    this.#stream?.destroy();
  }

  async *#chunks(): AsyncGenerator<Buffer> {
    const stream = this.path === '-' ? process.stdin : createReadStream(this.path, { highWaterMark: CHUNK_BYTES });
    const socket = stream instanceof Socket ? stream : undefined;
    this.#stream = stream;
    for await (const chunk of stream) {
      // An open pipe that nobody is waiting for must not keep the process alive.
      socket?.unref();
      yield chunk as Buffer;
      socket?.ref();
    }
  }

  #unreadable(error: unknown): UsageError {
    const cause = codeOf(error)?.startsWith('Z_') ? `its gzip data is damaged (${causeOf(error)})` : causeOf(error);
    return new UsageError(`Cannot read ${this.name}: ${cause}.`);
  }
}
