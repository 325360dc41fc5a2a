import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { UsageError } from '../../errors.js';
import { withoutGzip } from '../formats.js';
import { isRecord, unwrapRecord } from '../own-records.js';
import { readRows } from '../read.js';
import type { LabelRecord } from '../record.js';
import type { Row } from '../row.js';
import { spoolFolderOf } from '../table.js';
import type { Destination } from './destination.js';
import { Spool } from './spool.js';
import { isAmong, openTarget, partialPathOf, stemOf, type Target, targetOf } from './target.js';

/** How to know a row again in the old retry-later file, when a run covers only some of the rows listed there. */
export type Identity = (row: Row) => string | number | undefined;

export interface RetryOptions {
  readonly given: string | undefined;
  readonly output: Target;
  readonly inputs: readonly string[];
  readonly identity: Identity | undefined;
}

/** Collects the failed records, and replaces the retry-later file only when the run is complete. */
export class RetryFile {
  readonly #failures: Spool;
  #destination: Destination | undefined;
  /** The old file's rows that this run has not reached. */
  readonly #untried = new Set<ReturnType<Identity>>();

  private constructor(
    readonly target: Target,
    readonly identity: Identity | undefined,
  ) {
    this.#failures = new Spool(spoolFolderOf(target));
  }

  /** Undefined when none was asked for and the working folder cannot be written. The output has the failures too. */
  static async open({ given, output, inputs, identity }: RetryOptions): Promise<RetryFile | undefined> {
    let target: Target;
    try {
      target = targetOf(given ?? defaultRetryName(output, inputs));
    } catch (error) {
      if (given === undefined && output.kind !== 'file') return undefined;
      throw error;
    }
    const outputPaths = [output.path, partialPathOf(output.path)].map((path) => resolve(path));
    if (outputPaths.includes(resolve(target.path)) || isAmong(output.path, [target.path])) {
      throw new UsageError(
        `${target.name} is both the output and the retry-later file. Name another with --retry-file.`,
      );
    }
    const file = new RetryFile(target, identity);
    for await (const lines of file.#oldLines()) {
      if (!identity) break;
      for (const line of lines) file.#untried.add(identity(unwrapRecord(line)));
    }
    return file;
  }

  add(records: readonly LabelRecord[]): void {
    const { identity } = this;
    if (identity && this.#untried.size > 0) for (const { source } of records) this.#untried.delete(identity(source));
    this.#failures.append(records.filter(({ error_kind }) => error_kind !== null).map((record) => record.toLine()));
  }

  /** Writes the new file under its partial name, so that a full disk is met before anything is replaced. */
  async prepare(): Promise<void> {
    const { target, identity } = this;
    if (identity && this.#untried.size > 0) {
      for await (const lines of this.#oldLines()) {
        this.#failures.append(
          lines.filter((line) => this.#untried.has(identity(unwrapRecord(line)))).map(({ json }) => json),
        );
      }
    }
    if (this.#failures.isEmpty) return;
    this.#destination = openTarget(target);
    for (const lines of this.#failures.batches()) await this.#destination.write(`${lines.join('\n')}\n`);
  }

  /** Replaces or removes the old file. Gives the name if the file exists. */
  async commit(): Promise<string | undefined> {
    const { kind, name, path } = this.target;
    if (this.#destination) await this.#destination.commit();
    else if (kind === 'file') rmSync(path, { force: true });
    return this.#destination && name;
  }

  close(): void {
    this.#destination?.discard();
    this.#failures.close();
  }

  async *#oldLines(): AsyncGenerator<Row[]> {
    const { kind, name, path } = this.target;
    if (kind !== 'file' || !existsSync(path)) return;
    const foreign = new UsageError(
      `${name} is not a retry-later file, and this run would replace it. Move it, or name another with --retry-file.`,
    );
    const source = await readRows([path], { inputFormat: 'jsonl', keepRecords: true }).catch(() => {
      throw foreign;
    });
    for await (const lines of source.batches()) {
      if (!lines.every(({ value }) => isRecord(value) && value.error_kind !== null)) throw foreign;
      yield lines;
    }
  }
}

export function defaultRetryName(output: Target, inputs: readonly string[]): string {
  if (output.kind === 'file') return `${stemOf(output.name)}.retry.jsonl`;
  const [input = '-', ...others] = inputs;
  const isOneFile = others.length === 0 && input !== '-' && statSync(input, { throwIfNoEntry: false })?.isFile();
  const stem = isOneFile ? stemOf(withoutGzip(basename(input))).replace(/\.retry$/, '') : 'classifyq';
  return `${stem}.retry.jsonl`;
}
