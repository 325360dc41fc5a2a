import type { QuestionSet } from '../../questions/question.js';
import type { RecordFields } from '../../rows/record.js';
import { plural } from '../../text.js';
import { excerpt } from '../excerpt.js';
import type { Report } from '../figures.js';
import { Changes, FLIPPED_ROWS } from './changes.js';
import { Partners } from './partners.js';
import { type Entry, entryReader, Snapshot } from './snapshot.js';

/**
 * Compares a run with an older one. Rows are paired by their fields, so that sorting or adding rows does no harm, and
 * those left over by `index`, as when a chatbot gives new replies to the same prompts.
 */
export class Baseline {
  readonly #entryOf: (record: RecordFields) => Entry;
  readonly #old: Snapshot;
  /** New rows that equal no old one. They wait, because a later row may equal the old one at their index. */
  readonly #waiting: Snapshot;
  readonly #questions: readonly { changes: Changes; waitingTexts: Map<number, string> }[];
  #partners: Partners | undefined;
  #paired = 0;

  constructor(
    private readonly set: QuestionSet,
    excludeLong = false,
  ) {
    this.#entryOf = entryReader(set, excludeLong);
    this.#old = new Snapshot(set.questions.length);
    this.#waiting = new Snapshot(set.questions.length);
    this.#questions = set.questions.map((question) => ({ changes: new Changes(question), waitingTexts: new Map() }));
  }

  addOld(record: RecordFields): void {
    this.#old.push(this.#entryOf(record));
  }

  /** Call it after the last `addOld`. */
  addNew(record: RecordFields): void {
    const entry = this.#entryOf(record);
    const partners = (this.#partners ??= new Partners(this.#old));
    const same = partners.take(entry, 'fingerprint');
    const likely = same ?? partners.peek(entry, 'index');
    this.#questions.forEach(({ changes, waitingTexts }, at) => {
      const [before, after] = [likely?.verdicts[at], entry.verdicts[at]];
      const text = (): string => excerpt(record.row, changes.question, this.set);
      if (same) changes.add(before, after, entry.index, text);
      else if (before && after && before.position !== after.position && waitingTexts.size < FLIPPED_ROWS) {
        waitingTexts.set(entry.index, text());
      }
    });
    if (same) this.#paired += 1;
    else this.#waiting.push(entry);
  }

  /** Adds the comparison to the new run's report. Call it once. */
  finish(report: Report): Report {
    let differing = 0;
    for (let slot = 0; slot < this.#waiting.length; slot++) {
      const entry = this.#waiting.at(slot);
      const old = this.#partners?.take(entry, 'index');
      if (!old) continue;
      differing += 1;
      this.#questions.forEach(({ changes, waitingTexts }, at) =>
        changes.add(old.verdicts[at], entry.verdicts[at], entry.index, () => waitingTexts.get(entry.index) ?? ''),
      );
    }
    const paired = this.#paired + differing;
    const [onlyOld, onlyNew] = [this.#old.length - paired, this.#waiting.length - differing];
    report.baseline = { paired, only_old: onlyOld, only_new: onlyNew, rows_differ: differing };
    for (const { changes } of this.#questions) {
      const figures = report.questions[changes.question.key];
      if (!figures) continue;
      figures.baseline = changes.figures();
      // Gold that the report found unusable must not be scored here either.
      if (figures.n_gold === 0 && figures.unknown_gold) delete figures.baseline.accuracy;
    }
    if (onlyOld + onlyNew > 0) {
      report.warnings.push(
        `The comparison leaves out ${plural(onlyOld, 'row')} only in the baseline and ${plural(onlyNew, 'row')} only in this run.`,
      );
    }
    return report;
  }
}
