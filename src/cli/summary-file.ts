import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { codeOf, UsageError } from '../errors.js';
import { defaultRetryName } from '../rows/output/retry-file.js';
import { descriptorOf, isAmong, stoppedBy, type Target, targetOf } from '../rows/output/target.js';
import type { OutputOptions } from '../rows/save.js';
import type { Run } from '../run/label.js';

interface Files extends Pick<OutputOptions, 'inputs' | 'output' | 'retryFile'> {
  readonly questions: string;
}

/** Where `--summary` goes. It is checked before the run, and must be none of the files that the run reads or writes. */
export function summaryTarget(name: string, files: Files): Target {
  const target = targetOf(name);
  const output = targetOf(files.output);
  if (target.kind === 'stdout' && output.kind === 'stdout')
    throw new UsageError('Standard output carries the records. Give --summary a file, or add -o FILE.');
  const inputs = files.inputs.length > 0 ? files.inputs : ['-'];
  const retryFile = files.retryFile ?? defaultRetryName(output, inputs);
  const isRead = isAmong(target.path, [files.questions, ...inputs]);
  if (isRead || [output.path, retryFile].some((written) => isSameFile(written, target))) {
    throw new UsageError(`--summary would overwrite ${name}, which this command also uses. Name another file.`);
  }
  return target;
}

export function writeSummary(target: Target, { summary }: Run): void {
  try {
    writeFileSync(descriptorOf(target) ?? target.path, `${JSON.stringify(summary)}\n`);
  } catch (error) {
    // A reader that has left must not hide the run's exit code.
    if (codeOf(error) !== 'EPIPE') throw stoppedBy(error, target);
  }
}

/** A file that does not exist yet is known by its path alone. */
function isSameFile(written: string, { kind, path }: Target): boolean {
  if (kind !== 'file') return false;
  return isAmong(written, [path]) || (basename(written) === basename(path) && targetOf(written).path === path);
}
