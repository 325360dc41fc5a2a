import { extname } from 'node:path';
import { ClassifyqError, codeOf, StoppedError, UsageError } from '../errors.js';
import type { QuestionSet } from '../questions/question.js';
import type { Destination } from './destination.js';
import { causeOf } from './file-errors.js';
import { formatNamed, formatOfPath, isBinary, OUTPUT_FORMATS, type OutputFormat } from './formats.js';
import type { LabelRecord } from './record.js';
import { type Identity, RetryFile } from './retry-file.js';
import type { RowSource } from './row.js';
import { InputRows } from './source.js';
import { spoolFolderOf, type Writer } from './table.js';
import { isAmong, openTarget, partialPathOf, type Target, targetOf } from './target.js';

export interface OutputOptions {
  /** A path. By default, standard output. */
  readonly output?: string | undefined;
  /** By default the extension says; standard output gets JSONL, or a table on a terminal. */
  readonly format?: string | undefined;
  readonly retryFile?: string | undefined;
  /** The files that `source` reads, which are never written. */
  readonly inputs: readonly string[];
  readonly source: RowSource;
  readonly questions: QuestionSet;
  /** @default true */
  readonly escapeFormulas?: boolean | undefined;
}

export interface Output {
  /** Await each call before the next. */
  write(records: readonly LabelRecord[]): Promise<void>;
  /** Gives the output its name. `retryFile` is set when that file exists. */
  finish(): Promise<{ retryFile: string | undefined }>;
  /** Ends an unfinished run, leaving the previous output and retry-later file as they were. Harmless after `finish`. */
  abandon(): Promise<void>;
}

/** Opens a run's output and retry-later file. Call it before the source is read: it may look through the rows. */
export async function openOutput(options: OutputOptions): Promise<Output> {
  const { source } = options;
  const inputs = options.inputs.length > 0 ? options.inputs : ['-'];
  const target = targetOf(options.output);
  const format = chooseFormat(target, options);
  refuseInputAsOutput(target, inputs);
  const isFedBack = source instanceof InputRows && (await source.isFedBack());
  const isMerge = false;

  const unlock = target.kind === 'file' ? (await import('./lock.js')).lockOutput(target) : undefined;
  let retryFile: RetryFile | undefined;
  let destination: Destination | undefined;
  let writer: Writer<LabelRecord> | undefined;
  let keepsPartial = false;
  const release = (): void => {
    writer?.close?.();
    retryFile?.close();
    destination?.discard(keepsPartial);
    unlock?.();
  };
  try {
    const identity = identityOf(target, source, isFedBack);
    retryFile = await RetryFile.open({ given: options.retryFile, output: target, inputs, identity });
    destination = openTarget(target);
    writer = await openWriter(format, target, destination, options);
  } catch (error) {
    release();
    throw error;
  }

  return {
    async write(records) {
      try {
        retryFile?.add(records);
        await writer.write(records);
        keepsPartial ||= records.length > 0 && !isMerge && !isBinary(format);
      } catch (error) {
        throw stoppedBy(error, target);
      }
    },
    async finish() {
      try {
        await writer.end();
        await destination.commit();
        return { retryFile: await retryFile?.finish() };
      } catch (error) {
        throw stoppedBy(error, target);
      } finally {
        release();
      }
    },
    abandon: async () => release(),
  };
}

function chooseFormat(target: Target, { format, escapeFormulas }: OutputOptions): OutputFormat {
  const isTerminal = target.kind === 'stdout' && process.stdout.isTTY;
  const extension = target.kind === 'file' ? extname(target.name) : '';
  const byTarget = isTerminal
    ? 'table'
    : (formatOfPath(target.name, OUTPUT_FORMATS) ?? (extension ? undefined : 'jsonl'));
  const chosen = format === undefined ? byTarget : formatNamed(format, OUTPUT_FORMATS, '--format');
  if (!chosen) {
    throw new UsageError(
      `Cannot write ${extension} files. End the name in .jsonl, .csv, .tsv, .xlsx or .parquet, or add --format.`,
    );
  }
  if (isTerminal && isBinary(chosen)) throw new UsageError(`A terminal cannot show ${chosen}. Add -o FILE.${chosen}.`);
  if (escapeFormulas === false && chosen !== 'csv' && chosen !== 'tsv') {
    throw new UsageError(`--no-escape-formulas is only for CSV and TSV, and the output is ${chosen}. Remove it.`);
  }
  return chosen;
}

function refuseInputAsOutput({ kind, name, path }: Target, inputs: readonly string[]): void {
  if (isAmong(path, inputs)) throw new UsageError(`The output, ${name}, is also an input. Write to another file.`);
  if (kind === 'file' && isAmong(partialPathOf(path), inputs)) {
    throw new UsageError(`${name} grows as ${partialPathOf(name)}, which is an input. Rename one of them.`);
  }
}

/** A retry, or a trial on a few rows, must not wipe out the other failures of an earlier run. */
function identityOf(target: Target, source: RowSource, isFedBack: boolean): Identity | undefined {
  if (isFedBack) return (row) => row.index;
  return target.kind !== 'file' && source instanceof InputRows && source.isSubset ? (row) => row.json : undefined;
}

async function openWriter(
  format: OutputFormat,
  target: Target,
  destination: Destination,
  { source, questions, escapeFormulas }: OutputOptions,
): Promise<Writer<LabelRecord>> {
  if (format === 'jsonl' || format === 'table') return jsonlWriter(destination);
  const { recordTable } = await import('./write-records.js');
  const dialect = source instanceof InputRows ? source.dialect : undefined;
  const spoolFolder = spoolFolderOf(target);
  return recordTable(source, { format, destination, questions, dialect, escapeFormulas, spoolFolder });
}

function jsonlWriter(destination: Destination): Writer<LabelRecord> {
  return {
    write(records) {
      let text = '';
      for (const record of records) text += `${record.toLine()}\n`;
      return destination.write(text);
    },
    end: async () => {},
  };
}

function stoppedBy(error: unknown, target: Target): unknown {
  if (error instanceof ClassifyqError || codeOf(error) === 'EPIPE') return error;
  return new StoppedError(
    `Cannot write ${target.name}: ${causeOf(error)}. Put that right and run the same command again.`,
  );
}
