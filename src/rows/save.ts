import { statSync } from 'node:fs';
import { extname } from 'node:path';
import { UsageError } from '../errors.js';
import type { QuestionSet } from '../questions/question.js';
import { formatNamed, formatOfPath, isBinary, OUTPUT_FORMATS, type OutputFormat } from './formats.js';
import { InputRows } from './input/source.js';
import type { Destination } from './output/destination.js';
import { type Identity, RetryFile } from './output/retry-file.js';
import { isAmong, openTarget, partialPathOf, stoppedBy, type Target, targetOf } from './output/target.js';
import type { LabelRecord } from './record.js';
import type { RowSource } from './row.js';
import { spoolFolderOf, type Writer } from './table.js';

const WIDTH_WITHOUT_TERMINAL = 120;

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
  /** Gives the output its name. `retryFile` is set when that file exists, and `isMerged` when it kept older records. */
  finish(): Promise<{ retryFile: string | undefined; isMerged: boolean }>;
  /** Ends an unfinished run, leaving the previous output and retry-later file as they were. Harmless after `finish`. */
  abandon(): Promise<void>;
}

/** Opens a run's output and retry-later file. Call it before the source is read: it may look through the rows. */
export async function openOutput(options: OutputOptions): Promise<Output> {
  const { source } = options;
  const inputs = options.inputs.length > 0 ? options.inputs : ['-'];
  const target = targetOf(options.output);
  const format = chooseFormat(target, options);
  refuseInputAsOutput(target, [...inputs, options.questions.source]);
  const isFedBack = source instanceof InputRows && (await source.isFedBack());

  const unlock = target.kind === 'file' ? (await import('./output/lock.js')).lockOutput(target) : undefined;
  let retryFile: RetryFile | undefined;
  let destination: Destination | undefined;
  let writer: Writer<LabelRecord> | undefined;
  let merger: Writer<LabelRecord> | undefined;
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
    merger = isFedBack ? await openMerger(format, target, destination, options) : undefined;
    writer = merger ?? (await openWriter(format, target, destination, options));
  } catch (error) {
    release();
    throw error;
  }

  return {
    async write(records) {
      try {
        retryFile?.add(records);
        await writer.write(records);
        keepsPartial ||= records.length > 0 && !merger && !isBinary(format);
      } catch (error) {
        throw stoppedBy(error, target);
      }
    },
    async finish() {
      try {
        await writer.end();
        await retryFile?.prepare();
        await destination.commit();
        return { retryFile: await retryFile?.commit(), isMerged: merger !== undefined };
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

async function openMerger(
  format: OutputFormat,
  target: Target,
  destination: Destination,
  { source, questions, escapeFormulas }: OutputOptions,
): Promise<Writer<LabelRecord> | undefined> {
  const hasContent = target.kind === 'file' && Boolean(statSync(target.path, { throwIfNoEntry: false })?.size);
  if (!hasContent || format === 'table' || !(source instanceof InputRows)) return undefined;
  const { openMerge } = await import('./output/merge.js');
  const spoolFolder = spoolFolderOf(target);
  return openMerge(target, source, { format, destination, questions, escapeFormulas, spoolFolder });
}

async function openWriter(
  format: OutputFormat,
  target: Target,
  destination: Destination,
  { source, questions, escapeFormulas }: OutputOptions,
): Promise<Writer<LabelRecord>> {
  if (format === 'jsonl') return jsonlWriter(destination);
  if (format === 'table') {
    const { terminalWriter } = await import('./output/terminal.js');
    const knownRows = (): number =>
      Math.max(source.expectedRows ?? 0, source instanceof InputRows ? source.rowsRead : 0);
    const width = (target.kind === 'stdout' && process.stdout.columns) || WIDTH_WITHOUT_TERMINAL;
    return terminalWriter({ destination, questions, width, knownRows });
  }
  const { recordTable } = await import('./output/record-table.js');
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
