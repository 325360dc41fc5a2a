import { basename, resolve } from 'node:path';
import { UsageError } from '../errors.js';
import type { QuestionSet } from '../questions/question.js';
import { isAmong, isPartialPath, openTarget, targetOf, unwritable } from '../rows/output/target.js';
import { type Answers, readAnswers, takesEncoding } from './answers.js';
import { Baseline } from './baseline/baseline.js';
import type { Report } from './figures.js';
import { judgeGates, parseGates } from './gates.js';
import { GoldFile } from './gold-file.js';
import { Review } from './review.js';
import { markAsTable } from './table-records.js';
import type { TallyOptions } from './tallies/question.js';
import { Tally } from './tally.js';

const MISTAKES_ON_PAGE = 500;

export interface ReportOptions extends TallyOptions {
  readonly questions: QuestionSet;
  /** Such as `spam.accuracy>=0.95`. Their results are in the report's `gates`. */
  readonly gates?: readonly string[] | undefined;
  /** An older run of the same rows. */
  readonly baseline?: Answers | undefined;
  /** A review table that a person has filled in. */
  readonly gold?: string | undefined;
  /** Writes the least sure rows to this table. */
  readonly review?: string | undefined;
  /** @default 1000 */
  readonly reviewRows?: number | undefined;
  /** Writes a self-contained page to this file. */
  readonly html?: string | undefined;
  /** Of the CSV and TSV files that are read. @default 'utf-8' */
  readonly encoding?: string | undefined;
}

/** Measures a run's answers, offline and in one pass. */
export async function report(answers: Answers, options: ReportOptions): Promise<Report> {
  const { encoding, excludeLong, html } = options;
  checkFiles(answers, options);
  const gold = options.gold === undefined ? undefined : await GoldFile.read(options.gold, options.questions, encoding);
  const questions = gold?.questions ?? options.questions;
  const tally = new Tally(questions, { ...options, mistakes: options.mistakes ?? (html ? MISTAKES_ON_PAGE : 0) });
  const review = options.review === undefined ? undefined : new Review(options.review, questions, options.reviewRows);
  const blank = options.baseline === undefined ? tally.report() : new Baseline(questions).finish(tally.report());
  const gates = parseGates(options.gates ?? [], questions, blank);

  const baseline =
    options.baseline === undefined ? undefined : await readBaseline(options.baseline, questions, options);
  const { isTable } = await readAnswers(answers, questions, encoding, (read, cells) => {
    const record = gold?.applyTo(read) ?? read;
    tally.add(record);
    baseline?.addNew(record);
    review?.add(record, cells);
  });

  if (isTable && excludeLong)
    throw new UsageError('--exclude-long needs the JSONL: a table does not mark long inputs.');
  const result = tally.report();
  refuseOtherQuestions(result, questions);
  baseline?.finish(result);
  if (isTable) markAsTable(result, questions);
  result.warnings.push(...(gold?.warnings(result) ?? []));
  if (typeof answers === 'string' && isPartialPath(answers))
    result.warnings.push(`${answers} is from an unfinished run, so these figures leave out the rows it did not reach.`);
  if (gates.length > 0) result.gates = judgeGates(gates, result);
  await review?.write(encoding);
  if (html !== undefined) await writePage(html, result, questions, typeof answers === 'string' ? answers : '-');
  return result;
}

async function readBaseline(
  old: Answers,
  questions: QuestionSet,
  { encoding, excludeLong }: ReportOptions,
): Promise<Baseline> {
  const baseline = new Baseline(questions, excludeLong);
  await readAnswers(old, questions, encoding, (record) => baseline.addOld(record));
  return baseline;
}

function checkFiles(answers: Answers, options: ReportOptions): void {
  const { baseline, gold, review, html } = options;
  const inputs = [answers, baseline, gold].filter((input) => typeof input === 'string');
  if (inputs.filter((input) => input === '-').length > 1) throw new UsageError('Standard input can be read only once.');
  if (options.reviewRows !== undefined && review === undefined) throw new UsageError('--review-rows needs --review.');
  if (options.encoding !== undefined && ![...inputs, review].some(takesEncoding)) {
    throw new UsageError('--encoding is only for files named .csv or .tsv. Remove it.');
  }
  for (const output of [review, html].filter((name) => name !== undefined)) {
    const { kind, path } = targetOf(output);
    if (kind === 'stdout') throw new UsageError('Standard output carries the report. Name a file.');
    if (isAmong(path, [...inputs, options.questions.source])) {
      throw new UsageError(`${output} is also an input. Write to another file.`);
    }
  }
  if (review && html && resolve(review) === resolve(html)) throw new UsageError('--review and --html name one file.');
}

function refuseOtherQuestions({ rows, questions }: Report, { source }: QuestionSet): void {
  if (rows === 0 || Object.values(questions).some(({ missing }) => missing < rows)) return;
  throw new UsageError(
    `No row answers a question of ${source} (${Object.keys(questions).join(', ')}). Give the file that label was given.`,
  );
}

async function writePage(path: string, result: Report, questions: QuestionSet, answers: string): Promise<void> {
  const { renderHtml } = await import('./views/html.js');
  const destination = openTarget(targetOf(path));
  try {
    await destination.write(renderHtml(result, questions, answers === '-' ? undefined : basename(answers)));
    await destination.commit();
  } catch (error) {
    destination.discard();
    throw unwritable(path, error);
  }
}
