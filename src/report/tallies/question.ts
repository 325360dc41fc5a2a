import type { Question, QuestionSet } from '../../questions/question.js';
import type { RecordFields } from '../../rows/record.js';
import { plural } from '../../text.js';
import { excerpt } from '../excerpt.js';
import type { GoldFigures, Mistake, QuestionFigures } from '../figures.js';
import type { Graded } from '../metrics/calibration.js';
import { lowestCutOff } from '../metrics/cut-off.js';
import { VerdictReader } from '../verdict.js';
import { BasicsTally } from './basics.js';
import { GoldTally } from './gold.js';
import { GoldCheck } from './gold-check.js';
import { JuryTally } from './jury.js';
import { Lowest } from './lowest.js';
import { SurenessTally } from './sureness.js';

export interface TallyOptions {
  /** The number of equal bins for ECE and the reliability table. @default 10 */
  readonly bins?: number | undefined;
  /** Leaves verdicts marked `long_input` out of the figures. @default false */
  readonly excludeLong?: boolean | undefined;
  /** Finds the lowest cut-off that reaches this accuracy with 95% confidence. */
  readonly targetAccuracy?: number | undefined;
  /** How many of each question's surest mistakes to keep, with their text. @default 0 */
  readonly mistakes?: number | undefined;
}

/** All the figures of one question. */
export class QuestionTally {
  readonly #reader: VerdictReader;
  readonly #all: BasicsTally;
  readonly #short: BasicsTally;
  readonly #sureness = new SurenessTally();
  readonly #jury: JuryTally;
  readonly #check: GoldCheck | undefined;
  readonly #gold: GoldTally;
  readonly #mistakes: Lowest<Mistake>;
  #stale = 0;

  constructor(
    readonly question: Question,
    private readonly set: QuestionSet,
    private readonly options: TallyOptions,
  ) {
    this.#reader = new VerdictReader(question);
    const { labels } = this.#reader;
    this.#all = new BasicsTally(labels);
    this.#short = new BasicsTally(labels);
    this.#jury = new JuryTally(this.#reader);
    this.#check = question.gold === undefined ? undefined : new GoldCheck(question, labels);
    this.#gold = new GoldTally(question, labels);
    this.#mistakes = new Lowest(options.mistakes ?? 0);
  }

  add(record: RecordFields): void {
    const { index, row } = record;
    const answer = this.#reader.answerIn(record);
    const verdict = this.#reader.verdictOf(answer, index);
    const isLong = verdict !== undefined && answer?.long_input === true;
    this.#all.add(verdict, answer, Boolean(record.error_kind));
    if (!isLong) this.#short.add(verdict, answer, Boolean(record.error_kind));
    if (!answer || (isLong && this.options.excludeLong)) return;

    const gold = this.#check?.read(row, verdict !== undefined);
    if (Array.isArray(answer.votes)) this.#jury.add(answer.votes, gold, index);
    if (!verdict) return;
    const { position, probability } = verdict;
    if (this.#reader.isStale(verdict)) this.#stale += 1;
    if (probability !== null) this.#sureness.add(probability, gold === undefined ? undefined : gold === position);
    if (gold === undefined) return;
    this.#gold.add(verdict, answer, gold);
    if (gold === position) return;
    const { labels } = this.#reader;
    this.#mistakes.offer(-(probability ?? answer.agreement ?? 1), () => ({
      index,
      gold: labels[gold] ?? '',
      label: labels[position] ?? '',
      probability,
      text: excerpt(row, this.question, this.set),
    }));
  }

  figures(): QuestionFigures {
    const { kind, jury } = this.question;
    const { excludeLong } = this.options;
    const [all, short] = [this.#all.figures(), this.#short.figures()];
    const headline = excludeLong ? short : all;
    const goldIsUsable = !this.#check?.countsFromOne;
    const graded = goldIsUsable ? this.#sureness.graded() : [];
    return {
      kind,
      ...headline,
      ...(kind === 'pairwise' && this.#jury.pairFigures(headline.counts)),
      ...(this.#check && this.#goldFigures(this.#check, graded)),
      ...((jury.judges.length > 0 || this.#jury.hasVotes) && this.#jury.figures(goldIsUsable)),
      stale: this.#stale,
      long_input: all.n - short.n,
      without_long: short,
      ...(excludeLong && { with_long: all }),
      ...this.#sureness.figures(graded),
    };
  }

  warnings({ n, missing, stale }: QuestionFigures): string[] {
    const again = 'Run label again: what is cached costs nothing.';
    return [
      missing > 0 && `no answer in ${plural(missing, 'row')} that did not fail. ${again}`,
      stale > 0 &&
        `${plural(stale, 'verdict')} came from another threshold, good_answer or passing_labels than the file's. ${again}`,
      n > 0 && this.#check?.warning(this.#gold.confusion),
    ].flatMap((warning) => (warning ? `${this.question.key}: ${warning}` : []));
  }

  #goldFigures(check: GoldCheck, graded: readonly Graded[]): GoldFigures {
    const { bins = 10, targetAccuracy, mistakes } = this.options;
    const gold = check.countsFromOne ? new GoldTally(this.question, this.#reader.labels) : this.#gold;
    return {
      ...gold.figures(graded, bins),
      ...check.figures(),
      ...(targetAccuracy !== undefined && { cut_off: lowestCutOff(graded, targetAccuracy) }),
      ...(mistakes && !check.countsFromOne && { mistakes: this.#mistakes.items() }),
    };
  }
}
