import { styleText } from 'node:util';
import stringWidth from 'string-width';
import type { QuestionSet } from '../../questions/question.js';
import { grouped, printable } from '../../text.js';
import { clip } from '../excerpt.js';
import type { Report } from '../figures.js';
import { gateLine } from '../gates.js';
import { sum } from '../metrics/arithmetic.js';
import { adviceOf, factsOf, questionSummary, runSummary, sectionsOf } from './outline.js';
import { type Table, tablesOf } from './tables.js';

export interface TextOptions {
  /** @default false */
  readonly color?: boolean | undefined;
  /** Long labels and texts are cut to keep tables this narrow. @default 120 */
  readonly width?: number | undefined;
}

type Paint = (style: 'bold' | 'dim' | 'cyan' | 'green' | 'red', text: string) => string;

const BAR = 16;
const NARROWEST = 8;

/** The report for a terminal. Its warnings are left for standard error. */
export function renderText(report: Report, set: QuestionSet, { color, width = 120 }: TextOptions = {}): string {
  const paint: Paint = (style, text) => (color && text ? styleText(style, text, { validateStream: false }) : text);
  const blocks = [[printable(runSummary(report).join(' · '))]];
  for (const { question, figures } of sectionsOf(report, set)) {
    const facts = factsOf(figures);
    const nameWidth = Math.max(...facts.map(({ name }) => name.length));
    const body = [
      facts.map(
        ({ name, value, note }) =>
          `${name.padEnd(nameWidth)}  ${paint('bold', value.padStart(6))}  ${paint('dim', note)}`,
      ),
      adviceOf(figures),
      ...tablesOf(figures, question).map((table) => drawTable(table, width - 2, paint)),
    ];
    blocks.push([`${paint('bold', printable(question.key))}  ${printable(questionSummary(figures).join(' · '))}`]);
    blocks.push(...body.map((lines) => lines.map((line) => `  ${line}`)));
  }
  blocks.push((report.gates ?? []).map((gate) => paint(gate.passed ? 'green' : 'red', printable(gateLine(gate)))));
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function drawTable({ columns, rows, words, total = 0, bars }: Table, width: number, paint: Paint): string[] {
  const lines = [columns, ...rows].map((cells) => cells.map((cell) => printable(cell.replace(/\s+/g, ' '))));
  const widths = columns.map((_, at) => Math.max(...lines.map((cells) => stringWidth(cells[at] ?? ''))));
  const spare = (): number => width - sum(widths, (one) => one + 2) + 2;
  while (spare() < 0) {
    const widest = Math.max(...widths.filter((_, at) => words.includes(at)));
    if (widest <= NARROWEST) break;
    widths[widths.findIndex((one, at) => one === widest && words.includes(at))] = widest - 1;
  }
  const barWidth = Math.min(BAR, spare() - 2);
  const drawn = lines.map((cells, line) => {
    const text = cells.map((cell, at) => fit(cell, widths[at] ?? 0, words.includes(at))).join('  ');
    const bar = '▇'.repeat(Math.max(0, Math.ceil((bars?.[line - 1] ?? 0) * barWidth)));
    return line === 0 ? paint('dim', text.trimEnd()) : `${text}  ${paint('cyan', bar)}`.trimEnd();
  });
  return total > rows.length
    ? [...drawn, paint('dim', `and ${grouped(total - rows.length)} more: see --html or --json`)]
    : drawn;
}

function fit(text: string, width: number, isWords: boolean): string {
  let cut = clip(text, width);
  for (let length = width - 1; stringWidth(cut) > width; length--) cut = clip(text, length);
  const padding = ' '.repeat(width - stringWidth(cut));
  return isWords ? cut + padding : padding + cut;
}
