import {
  closeSync,
  fchmodSync,
  fstatSync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { printable } from '../../text.js';

/** Where an output's bytes go. */
export interface Destination {
  /** Resolves once the system has the data. */
  write(data: string | Uint8Array): Promise<void>;
  commit(): Promise<void>;
  /** Ends an output that is not complete. A partial file stays only if `keepsPartial`. */
  discard(keepsPartial?: boolean): void;
}

/** A file that grows under another name and replaces `path` only when it is complete. */
export function fileDestination(path: string, partialPath: string): Destination {
  rmSync(partialPath, { force: true });
  const file = openSync(partialPath, 'wx');
  const previous = statSync(path, { throwIfNoEntry: false });
  if (previous) fchmodSync(file, previous.mode);
  let isOpen = true;
  return {
    // Not through the thread pool, which for a small batch costs more than the write.
    write: async (data) => writeFileSync(file, data),
    async commit() {
      fsyncSync(file);
      isOpen = false;
      closeSync(file);
      renameSync(partialPath, path);
    },
    discard(keepsPartial = false) {
      if (!isOpen) return;
      isOpen = false;
      closeSync(file);
      if (!keepsPartial) rmSync(partialPath, { force: true });
    },
  };
}

export function standardOutput(): Destination {
  const { stdout } = process;
  if (!fstatSync(1).isFile()) return streamDestination(stdout, stdout.isTTY);
  // For a file, `process.stdout` overlooks a write that a full disk cuts short.
  return { write: async (data) => writeFileSync(1, data), commit: async () => {}, discard() {} };
}

/** A pipe or a device. */
export function streamDestination(stream: Writable, isTerminal: boolean): Destination {
  const isShared = stream === process.stdout;
  let failure: Error | undefined;
  stream.on('error', (error) => (failure ??= error));
  return {
    write: (data) =>
      new Promise((resolve, reject) => {
        const safe =
          isTerminal && typeof data === 'string' ? data.replace(/(?:[^\t\r\n]|\r(?!\n))+/g, printable) : data;
        stream.write(safe, (error) => (error ? reject(failure ?? error) : resolve()));
      }),
    async commit() {
      if (!isShared) await finished(stream.end());
    },
    discard() {
      if (!isShared) stream.destroy();
    },
  };
}
