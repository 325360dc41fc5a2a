import { writeFileSync } from 'node:fs';
import { UsageError } from '../errors.js';
import { isAmong, stoppedBy, type Target, targetOf } from '../rows/output/target.js';
import type { Run } from '../run/label.js';

/** Where `--summary` goes. It is checked before the run, and must be none of the files that the run reads or writes. */
export function summaryTarget(name: string, inputs: readonly string[], outputs: readonly string[]): Target {
  const target = targetOf(name);
  const { kind, path } = target;
  // An output may not exist yet, and is then known by its path alone.
  const isOutput = outputs.some((output) => targetOf(output).path === path);
  if (kind === 'stdout' && isOutput)
    throw new UsageError('Standard output carries the records. Give --summary a file, or add -o FILE.');
  if (isAmong(path, inputs) || (kind === 'file' && (isOutput || outputs.some((output) => isAmong(output, [path]))))) {
    throw new UsageError(`--summary would overwrite ${name}, which this command also uses. Name another file.`);
  }
  return target;
}

export function writeSummary(target: Target, { summary }: Run): void {
  try {
    writeFileSync(target.kind === 'stdout' ? process.stdout.fd : target.path, `${JSON.stringify(summary)}\n`, {
      flag: target.kind === 'file' ? 'w' : 'a',
    });
  } catch (error) {
    throw stoppedBy(error, target);
  }
}
