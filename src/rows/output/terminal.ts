import stringWidth from 'string-width';
import { labelsOf, type Question, type QuestionSet } from '../../questions/question.js';
import { printable } from '../../text.js';
import type { Answer } from '../../verdicts/answer.js';
import { isObject } from '../exact-json.js';
import { fieldText, fieldValue } from '../fields.js';
import type { LabelRecord } from '../record.js';
import type { Writer } from '../table.js';
import type { Destination } from './destination.js';

const FEW_ROWS = 10;
const MOST_LABELS = 5;
const LONGEST_LABEL = 30;
const LEAST_TEXT_WIDTH = 20;
const PERCENT_WIDTH = ' 100%'.length;
const GAP = '  ';

export interface TerminalSpec {
  readonly destination: Destination;
  readonly questions: QuestionSet;
  readonly width: number;
  /** The number of rows, as far as is known by now. */
  readonly knownRows: () => number;
}

/** A line for each row. Few rows get a line for each answer, with its probabilities; so do too many questions. */
export function terminalWriter({ destination, questions: set, width, knownRows }: TerminalSpec): Writer<LabelRecord> {
  const { questions } = set;
  let fields = [...new Set(questions.flatMap((question) => question.fields ?? set.stateFields ?? []))];
  const keyWidth = Math.max(...questions.map(({ key }) => stringWidth(key)));
  const columns = questions.map((question) => ({ question, width: columnWidth(question) }));
  const answersWidth = columns.reduce((sum, column) => sum + GAP.length + column.width, 0);
  let rowCount = 0;
  let indexWidth = 0;
  let hasHeader = false;

  const textWidth = (): number => width - indexWidth - GAP.length - answersWidth;
  const line = (index: string, ...cells: string[]): string =>
    `${[index.padStart(indexWidth), ...cells].join(GAP).trimEnd()}\n`;
  const errorLine = ({ error_kind, error_message }: LabelRecord): string =>
    error_kind ? line('', printable(`error (${error_kind}): ${error_message}`)) : '';

  function block(record: LabelRecord, isFew: boolean): string {
    const answers = questions.flatMap((question) => {
      const answer = record.answers[question.key];
      return answer ? line('', fit(question.key, keyWidth), printable(details(answer, question, isFew))) : [];
    });
    const text = line(String(record.index), fit(rowText(record, fields), width - indexWidth - GAP.length));
    return `${text}${answers.join('')}${errorLine(record)}\n`;
  }

  function tableRow(record: LabelRecord): string {
    const header = hasHeader
      ? ''
      : line('#', fit('row', textWidth()), ...columns.map((column) => fit(column.question.key, column.width)));
    hasHeader = true;
    const cells = columns.map((column) => answerCell(record.answers[column.question.key], column.width));
    return header + line(String(record.index), fit(rowText(record, fields), textWidth()), ...cells) + errorLine(record);
  }

  return {
    write(records) {
      if (fields.length === 0) fields = wordiestField(records);
      rowCount += records.length;
      const total = Math.max(rowCount, knownRows());
      indexWidth = records.reduce((most, { index }) => Math.max(most, String(index).length), indexWidth);
      indexWidth = Math.max(indexWidth, String(total - 1).length);
      const isFew = total <= FEW_ROWS;
      const isTable = !isFew && textWidth() >= LEAST_TEXT_WIDTH;
      return destination.write(records.map((record) => (isTable ? tableRow(record) : block(record, isFew))).join(''));
    },
    end: async () => {},
  };
}

function columnWidth(question: Question): number {
  const longest = Math.max(...labelsOf(question).map((label) => stringWidth(label)));
  return Math.max(Math.min(longest, LONGEST_LABEL) + PERCENT_WIDTH, Math.min(stringWidth(question.key), LONGEST_LABEL));
}

function answerCell(answer: Answer | undefined, width: number): string {
  if (!answer || answer.skipped) return fit(answer ? `(${answer.skipped})` : '', width);
  const share = answer.probability === null ? '' : wholePercent(answer.probability);
  return fit(String(answer.label), width - PERCENT_WIDTH) + share.padStart(PERCENT_WIDTH);
}

/** `billing 81%  (card 12%, other 7%)` */
function details(answer: Answer, question: Question, showsOthers: boolean): string {
  if (answer.skipped) return `skipped: ${answer.skipped}`;
  const label = String(answer.label);
  if (answer.probability === null) return label;
  const others = (showsOthers ? probabilitiesOf(answer, question) : [])
    .filter(([other]) => other !== label)
    .sort(([, a], [, b]) => b - a)
    .map(([other, share]) => `${cut(other, LONGEST_LABEL)} ${wholePercent(share)}`);
  if (others.length > MOST_LABELS) others.splice(MOST_LABELS - 1, Infinity, `${others.length - MOST_LABELS + 1} more`);
  return `${label} ${wholePercent(answer.probability)}${others.length > 0 ? `${GAP}(${others.join(', ')})` : ''}`;
}

function probabilitiesOf({ noul, probabilities = {} }: Answer, question: Question): [string, number][] {
  const shares = Object.entries(noul === undefined ? probabilities : { true: noul, false: 1 - noul });
  if (question.kind !== 'score') return shares;
  const levels = labelsOf(question);
  return shares.map(([level, share]) => [levels[Number(level)] ?? 'not applicable', share]);
}

/** What stands for a row when the questions select no fields. */
function wordiestField(records: readonly LabelRecord[]): string[] {
  const lengths = new Map<string, number>();
  for (const [name, value] of records.flatMap(({ row }) => (isObject(row) ? Object.entries(row) : []))) {
    lengths.set(name, (lengths.get(name) ?? 0) + (JSON.stringify(value) ?? '').length);
  }
  return [...lengths]
    .sort(([, a], [, b]) => b - a)
    .slice(0, 1)
    .map(([name]) => name);
}

function rowText({ row, source }: LabelRecord, fields: readonly string[]): string {
  if (typeof row === 'string') return row;
  const texts = fields.map((name) => fieldText(fieldValue(source, name))).filter((text) => text !== '');
  return texts.join(' | ') || source.json;
}

function wholePercent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

function fit(text: string, width: number): string {
  const shown = cut(text, width);
  return shown + ' '.repeat(Math.max(0, width - stringWidth(shown)));
}

/** One line of at most `width` columns. */
function cut(text: string, width: number): string {
  const line = printable(
    text
      .slice(0, width * 8)
      .replace(/[ \t\r\n]+/g, ' ')
      .trim(),
  );
  if (stringWidth(line) <= width) return line;
  let [shown, used] = ['', 0];
  for (const character of line) {
    used += stringWidth(character);
    if (used >= width) break;
    shown += character;
  }
  return `${shown}…`;
}
