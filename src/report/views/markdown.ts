import type { QuestionSet } from '../../questions/question.js';
import { grouped, printable } from '../../text.js';
import { clip } from '../excerpt.js';
import type { Report } from '../figures.js';
import { adviceOf, factsOf, questionSummary, runSummary, sectionsOf } from './outline.js';
import { type Table, tablesOf } from './tables.js';

const CELL_LENGTH = 120;

/** The report as GitHub's Markdown, for a CI job's summary. */
export function renderMarkdown(report: Report, set: QuestionSet): string {
  const gates = (report.gates ?? []).map(
    ({ passed, message }) => `- ${passed ? '✅ Passed' : '❌ **Failed**'}: ${inert(message)}`,
  );
  const blocks = [
    '## classifyq report',
    inert(runSummary(report).join(' · ')),
    [...gates, ...report.warnings.map((warning) => `- ⚠️ ${inert(warning)}`)].join('\n'),
  ];
  for (const { question, figures } of sectionsOf(report, set)) {
    const facts = factsOf(figures).map(({ name, value, note }) => [name, value, note]);
    blocks.push(
      `### ${inert(question.key)}`,
      inert(questionSummary(figures).join(' · ')),
      facts.length > 0 ? drawTable({ columns: ['figure', 'value', 'note'], rows: facts, words: [0, 2] }) : '',
      ...adviceOf(figures).map(inert),
      ...tablesOf(figures, question).map(
        (table) => `<details><summary>${table.title}</summary>\n\n${drawTable(table)}\n\n</details>`,
      ),
    );
  }
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function drawTable({ columns, rows, words, total = 0 }: Omit<Table, 'title'>): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => inert(clip(cell, CELL_LENGTH))).join(' | ')} |`;
  const rule = `|${columns.map((_, at) => (words.includes(at) ? ' --- ' : ' --: ')).join('|')}|`;
  const more = total > rows.length ? ['', `And ${grouped(total - rows.length)} more.`] : [];
  return [line(columns), rule, ...rows.map(line), ...more].join('\n');
}

/** Text that makes no markup, image or web link. An underscore inside a word makes none as it is. */
function inert(text: string): string {
  return printable(text.replace(/\s+/g, ' ')).replace(
    /[\\`*[\]<|~&$]|(?<![\p{L}\d])_|_(?![\p{L}\d])|:(?=\/\/)|(?<=www)\./giu,
    '\\$&',
  );
}
