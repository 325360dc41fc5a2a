import { parseQuestions } from '../../src/questions/load.js';
import type { Report } from '../../src/report/figures.js';
import type { TallyOptions } from '../../src/report/tallies/question.js';
import { Tally } from '../../src/report/tally.js';
import type { RecordFields } from '../../src/rows/record.js';
import type { Answer, Label, SkipReason, Vote } from '../../src/verdicts/answer.js';

export const SPAM = 'questions: {spam: {kind: noul, instructions: It is spam., gold: truth}}';
export const TONE = 'questions: {tone: {kind: score, instructions: Tone?, criteria: [rude, flat, warm], gold: truth}}';
export const TONES = ['rude', 'flat', 'warm'];

export function choiceFile(labels: readonly string[], more = ''): string {
  return `questions: {topic: {kind: choice, instructions: Topic?, criteria: ${JSON.stringify(labels)}, gold: truth${more}}}`;
}

export function noul(yes: number, more: Partial<Answer> = {}): Answer {
  const label = yes >= 0.5;
  const probability = label ? yes : 1 - yes;
  return {
    type: 'noul',
    noul: yes,
    label,
    probability,
    value: yes,
    pass: label,
    confidence: probability,
    reason: '',
    ...more,
  };
}

export function choice(label: string, probability: number, more: Partial<Answer> = {}): Answer {
  return { type: 'choice', label, probability, value: null, pass: null, confidence: probability, reason: '', ...more };
}

export function score(levels: readonly string[], shares: readonly number[]): Answer {
  const probability = Math.max(...shares);
  const value = shares.reduce((sum, share, at) => sum + share * at, 0) / (levels.length - 1);
  const probabilities = Object.fromEntries(shares.entries());
  const label = levels[shares.indexOf(probability)] ?? '';
  return {
    type: 'score',
    label,
    probability,
    value,
    pass: value >= 0.5,
    confidence: probability,
    reason: '',
    probabilities,
  };
}

export function skipped(reason: SkipReason, more: Partial<Answer> = {}): Answer {
  return {
    type: 'noul',
    label: null,
    probability: null,
    value: null,
    pass: null,
    confidence: null,
    reason: '',
    skipped: reason,
    ...more,
  };
}

export function vote(model: string, label: Label | null, more: Partial<Vote> = {}): Vote {
  return { model, status: label === null ? 'failed' : 'decisive', label, value: null, repetitions: [], ...more };
}

/** A row's gold and its answer. Without an answer, the row failed. */
export type Case = readonly [truth: unknown, answer: Answer | undefined, text?: string];

export function recordsOf(key: string, cases: readonly Case[]): RecordFields[] {
  return cases.map(([truth, answer, text], index) => ({
    index,
    row: { text: text ?? `row ${index}`, truth },
    answers: answer ? { [key]: answer } : {},
    model: answer ? 'jev-1' : null,
    usage: { input_tokens: 10, output_tokens: 1, cost: 0.001 },
    cached: false,
    error_kind: answer ? null : 'timeout',
    error_message: answer ? null : 'No reply.',
  }));
}

export function times(n: number, ...one: Case): Case[] {
  return Array.from({ length: n }, () => one);
}

/** The report of a file with one question. */
export function reportOf(file: string, cases: readonly Case[], options: TallyOptions = {}): Report {
  const questions = parseQuestions(file);
  const tally = new Tally(questions, options);
  for (const record of recordsOf(questions.questions[0]!.key, cases)) tally.add(record);
  return tally.report();
}
