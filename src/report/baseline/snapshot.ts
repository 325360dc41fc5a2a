import { hash } from 'node:crypto';
import { goldReader } from '../../questions/gold.js';
import type { QuestionSet } from '../../questions/question.js';
import { isObject } from '../../rows/exact-json.js';
import { fieldText } from '../../rows/fields.js';
import type { RecordFields } from '../../rows/record.js';
import { Row } from '../../rows/row.js';
import { isGoldField } from '../excerpt.js';
import { type Verdict, VerdictReader } from '../verdict.js';

export interface Judged extends Omit<Verdict, 'probability'> {
  readonly gold: number | undefined;
}

/** What a comparison needs of one record. */
export interface Entry {
  readonly index: number;
  /** Of the row's fields, gold aside. It is the same from JSONL and from a table. */
  readonly fingerprint: number;
  /** By question. */
  readonly verdicts: readonly (Judged | undefined)[];
}

const BLOCK = 4096;

export function entryReader(set: QuestionSet, excludeLong: boolean): (record: RecordFields) => Entry {
  const readers = set.questions.map((question) => [new VerdictReader(question), goldReader(question)] as const);
  return (record) => ({
    index: record.index,
    fingerprint: fingerprintOf(record.row, set),
    verdicts: readers.map(([reader, readGold]) => {
      const answer = reader.answerIn(record);
      const verdict = reader.verdictOf(answer, record.index);
      if (!verdict || (excludeLong && answer?.long_input)) return undefined;
      const gold = readGold(Row.of(record.row));
      const { position, value, pass } = verdict;
      return { position, value, pass, gold: typeof gold === 'number' ? gold : undefined };
    }),
  });
}

/** A list of entries in 16 bytes each, and 14 more for each question: objects would take ten times that. */
export class Snapshot {
  length = 0;
  readonly #blocks: { numbers: Float64Array; codes: Int16Array }[] = [];

  constructor(private readonly questions: number) {}

  push({ index, fingerprint, verdicts }: Entry): void {
    const { numbers, codes, number, code } = this.#place(this.length++);
    numbers[number] = index;
    numbers[number + 1] = fingerprint;
    verdicts.forEach((verdict, at) => {
      numbers[number + 2 + at] = verdict?.value ?? -1;
      codes[code + 3 * at] = verdict?.position ?? -1;
      codes[code + 3 * at + 1] = Number(verdict?.pass ?? -1);
      codes[code + 3 * at + 2] = verdict?.gold ?? -1;
    });
  }

  at(slot: number): Entry {
    const { numbers, codes, number, code } = this.#place(slot);
    const verdicts: (Judged | undefined)[] = [];
    for (let at = 0; at < this.questions; at++) {
      const position = codes[code + 3 * at] ?? -1;
      const [value = -1, pass = -1, gold = -1] = [
        numbers[number + 2 + at],
        codes[code + 3 * at + 1],
        codes[code + 3 * at + 2],
      ];
      verdicts.push(
        position < 0
          ? undefined
          : {
              position,
              value: value < 0 ? null : value,
              pass: pass < 0 ? null : pass === 1,
              gold: gold < 0 ? undefined : gold,
            },
      );
    }
    return { index: numbers[number] ?? 0, fingerprint: numbers[number + 1] ?? 0, verdicts };
  }

  keyAt(slot: number, key: 'index' | 'fingerprint'): number {
    const { numbers, number } = this.#place(slot);
    return numbers[number + Number(key === 'fingerprint')] ?? 0;
  }

  #place(slot: number): { numbers: Float64Array; codes: Int16Array; number: number; code: number } {
    const [perNumbers, perCodes] = [2 + this.questions, 3 * this.questions];
    const block = (this.#blocks[Math.floor(slot / BLOCK)] ??= {
      numbers: new Float64Array(BLOCK * perNumbers),
      codes: new Int16Array(BLOCK * perCodes),
    });
    return {
      numbers: block.numbers,
      codes: block.codes,
      number: (slot % BLOCK) * perNumbers,
      code: (slot % BLOCK) * perCodes,
    };
  }
}

function fingerprintOf(row: unknown, set: QuestionSet): number {
  const fields = isObject(row) ? row : { row };
  let text = '';
  for (const name of Object.keys(fields).sort()) {
    const value = isGoldField(name, set) ? '' : fieldText(fields[name]);
    if (value) text += `${name}\0${value}\0`;
  }
  return Number.parseInt(hash('sha1', text).slice(0, 13), 16);
}
