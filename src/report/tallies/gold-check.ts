import { type Gold, goldReader } from '../../questions/gold.js';
import type { Question } from '../../questions/question.js';
import { fieldValue } from '../../rows/fields.js';
import { Row } from '../../rows/row.js';
import { plural } from '../../text.js';
import { clip } from '../excerpt.js';
import type { GoldFigures } from '../figures.js';
import { count, sum, total } from '../metrics/arithmetic.js';
import { type Confusion, sumOver } from '../metrics/confusion.js';

const KEPT_VALUES = 100;
const SHOWN_VALUES = 5;

/** Reads a question's gold, and notices when it does not mean what the question file takes it to mean. */
export class GoldCheck {
  readonly #read: (row: Row) => Gold;
  readonly #values = new Map<string, number>();
  #unknown = 0;
  /** The level numbers that gold gave. Undefined where a number is not read as a level's position. */
  readonly #numbers: Set<number> | undefined;

  constructor(
    private readonly question: Question,
    private readonly labels: readonly string[],
  ) {
    this.#read = goldReader(question);
    const countsLevels = question.kind === 'score' && !labels.some((label) => Number.isFinite(Number(label)));
    this.#numbers = countsLevels && question.goldMap.size === 0 ? new Set() : undefined;
  }

  /** The true label's position. A value that fits no label is counted where the row `hasVerdict`. */
  read(value: unknown, hasVerdict: boolean): number | undefined {
    const row = Row.of(value);
    const gold = this.#read(row);
    if (gold !== undefined && this.#numbers) {
      const number = Number(fieldValue(row, this.question.gold ?? ''));
      if (Number.isInteger(number) && number >= 0 && number <= this.labels.length) this.#numbers.add(number);
    }
    if (typeof gold !== 'object') return gold;
    if (!hasVerdict) return undefined;
    this.#unknown += 1;
    const text = clip(gold.unknown, 60);
    if (this.#values.size < KEPT_VALUES || this.#values.has(text)) count(this.#values, text);
    return undefined;
  }

  /** Gold has a number one past the last level and never a 0, so every figure would be off by a level. */
  get countsFromOne(): boolean {
    return this.#numbers?.has(this.labels.length) === true && !this.#numbers.has(0);
  }

  figures(): Pick<GoldFigures, 'unknown_gold' | 'unknown_gold_values'> {
    const values = [...this.#values].sort(([, a], [, b]) => b - a).map(([value, n]) => ({ value, n }));
    return { unknown_gold: this.#unknown, unknown_gold_values: values };
  }

  warning(confusion: Confusion): string | undefined {
    const { gold, kind } = this.question;
    const shift = `gold_map: {${this.labels.map((_, at) => `${at + 1}: ${at}`).join(', ')}}`;
    if (this.countsFromOne) {
      return `"${gold}" counts levels from 1, and level numbers start at 0, so it was not scored. Add ${shift}`;
    }
    const scored = sum(confusion, total);
    if (this.#unknown === 0) {
      if (scored === 0) return `no row with a verdict has a value in the gold field "${gold}".`;
      const fits = (offset: number): number => sumOver(confusion, (truth, answer) => Number(truth === answer + offset));
      const seemsShifted = this.#numbers?.size && !this.#numbers.has(0) && fits(1) > Math.max(4, 2 * fits(0));
      return seemsShifted
        ? `"${gold}" may count levels from 1, and level numbers start at 0. If so, add ${shift}`
        : undefined;
    }
    const values = this.figures().unknown_gold_values.map(({ value, n }) => ({ text: JSON.stringify(value), n }));
    const shown = values.slice(0, SHOWN_VALUES).map(({ text, n }) => `${text} (${n})`);
    const meaning = kind === 'noul' ? 'yes or no' : 'LABEL';
    const map = values.slice(0, 2).map(({ text }) => `${text}: ${meaning}`);
    return (
      `${this.#unknown > scored ? 'most gold' : 'some gold'} fits no label, so ${plural(this.#unknown, 'row')} went ` +
      `unscored: ${shown.join(', ')}${values.length > SHOWN_VALUES ? ', …' : ''}. ` +
      `Correct "${gold}", or add gold_map: {${map.join(', ')}}`
    );
  }
}
