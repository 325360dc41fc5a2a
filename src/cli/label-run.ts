import { codeOf, messageOf, StoppedError } from '../errors.js';
import { loadQuestions } from '../questions/load.js';
import { type OutputOptions, openOutput } from '../rows/save.js';
import { label } from '../run/label.js';
import type { LabelOptions } from '../run/options.js';
import { Closing } from './closing.js';
import { EXIT } from './exit.js';
import { openRows, type RowFlags } from './flags.js';
import { Interruption } from './interruption.js';
import { Progress } from './progress.js';
import { notifier, type Voice } from './say.js';
import { summaryTarget, writeSummary } from './summary-file.js';

export interface LabelFlags
  extends RowFlags,
    Omit<LabelOptions, 'pack' | 'refresh'>,
    Voice,
    Pick<OutputOptions, 'output' | 'format' | 'retryFile' | 'escapeFormulas'> {
  readonly summary?: string;
  readonly gate?: string[];
}

export async function runLabel(files: readonly string[], flags: LabelFlags): Promise<void> {
  const onNotice = notifier(flags);
  const questions = await loadQuestions(flags.questions);
  const gates = flags.gate && new (await import('./label-gates.js')).LabelGates(flags.gate, questions);
  const source = await openRows(files, flags);
  const inputs = flags.state === undefined ? files : [flags.questions];
  const summary = flags.summary === undefined ? undefined : summaryTarget(flags.summary, { ...flags, inputs });
  const progress = new Progress(flags);
  const interruption = new Interruption();
  const run = label(source, questions, {
    ...flags,
    requiredFields: gates?.goldFields,
    signal: interruption.signal,
    onNotice,
    onDownload: (text) => progress.show(text),
  });
  const output = await openOutput({ ...flags, inputs, source, questions });
  const closing = new Closing(run, questions, flags);

  interruption.listen('Stopping: requests in flight get up to 10 s to land. Press Ctrl-C again to quit at once.');
  await progress.follow(run, source);
  try {
    for await (const records of run.batches()) {
      closing.add(records);
      gates?.add(records);
      await output.write(records);
    }
    progress.stop();
    const { retryFile, isMerged } = await output.finish();
    closing.finished(retryFile);
    if (gates) process.exitCode = (await gates.judge(isMerged ? flags.output : undefined, flags)) ? EXIT.ok : EXIT.gate;
    else process.exitCode = run.summary.failed > 0 ? EXIT.failedRows : EXIT.ok;
  } catch (error) {
    progress.stop();
    await output.abandon();
    if (codeOf(error) === 'EPIPE' && gates)
      throw new StoppedError('The output was closed before the last row, so the gates cannot be judged.');
    if (!interruption.exitCode && !(error instanceof StoppedError)) throw error;
    closing.stopped(interruption.exitCode ? 'Interrupted.' : `error: ${messageOf(error)}`);
    process.exitCode = interruption.exitCode ?? EXIT.stopped;
  } finally {
    if (summary) writeSummary(summary, run);
  }
}
