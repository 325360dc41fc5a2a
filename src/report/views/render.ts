import type { QuestionSet } from '../../questions/question.js';
import { printable } from '../../text.js';
import type { Report } from '../figures.js';
import type { TextOptions } from './terminal.js';

export type ReportFormat = 'text' | 'markdown' | 'json';

/** A report as the command prints it. */
export async function renderReport(
  report: Report,
  questions: QuestionSet,
  format: ReportFormat,
  options?: TextOptions,
): Promise<string> {
  if (format === 'text') return (await import('./terminal.js')).renderText(report, questions, options);
  if (format === 'markdown') return (await import('./markdown.js')).renderMarkdown(report, questions);
  // JSON.stringify lets some of the characters through that drive a terminal.
  return `${JSON.stringify(report, null, 2).replace(/[^\n]+/g, printable)}\n`;
}
