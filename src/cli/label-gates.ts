import type { QuestionSet } from '../questions/question.js';
import { type Gate, gateLine, goldFieldsOf, judgeGates, parseGates } from '../report/gates.js';
import { report } from '../report/report.js';
import { Tally } from '../report/tally.js';
import type { LabelRecord } from '../rows/record.js';
import { say, type Voice } from './say.js';

/** The gates of one `label` run. */
export class LabelGates {
  /** Without these the gates are sure to fail, which is better known before the run is paid for. */
  readonly goldFields: readonly string[];
  readonly #gates: readonly Gate[];
  readonly #questions: QuestionSet;
  readonly #tally: Tally;

  constructor(expressions: readonly string[], questions: QuestionSet) {
    this.#gates = parseGates(expressions, questions);
    this.#questions = questions;
    this.#tally = new Tally(questions);
    this.goldFields = goldFieldsOf(this.#gates, questions);
  }

  add(records: readonly LabelRecord[]): void {
    for (const record of records) this.#tally.add(record);
  }

  /** Says how each fared, and whether all passed. After a merge they judge the whole file, not only the retried rows. */
  async judge(mergedFile: string | undefined, { quiet }: Voice): Promise<boolean> {
    const figures = mergedFile ? await report(mergedFile, { questions: this.#questions }) : this.#tally.report();
    const results = judgeGates(this.#gates, figures);
    for (const result of results) if (!quiet || !result.passed) say(gateLine(result));
    return results.every(({ passed }) => passed);
  }
}
