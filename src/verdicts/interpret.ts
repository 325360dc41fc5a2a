import { labelsOf, type Question } from '../questions/question.js';
import { toWire } from '../questions/wire.js';
import type { RawAnswer } from '../run/model.js';
import type { Answer, Label, SkipReason } from './answer.js';
import { choiceReason, noulReason, SKIP_REASONS, scoreReason } from './reason.js';

/** Gives a checked answer, which is no refusal, its meaning. */
export type Interpreter = (raw: RawAnswer) => Answer;

export type Meaning = Pick<Answer, 'label' | 'probability' | 'value' | 'pass' | 'confidence' | 'reason' | 'skipped'>;

export function interpreterOf(question: Question): Interpreter {
  const readers = { noul: noulReader, choice: choiceReader, pairwise: choiceReader, score: scoreReader };
  const read = readers[question.kind](question);
  return (raw) => {
    const answer = Object.assign({}, raw as object, read(raw)) as Answer;
    if (raw.verdict !== undefined && typeof raw.explanation === 'string') answer.reason = raw.explanation;
    return answer;
  };
}

export function skippedAnswer({ kind }: Question, skipped: SkipReason): Answer {
  return { type: kind, ...skip(skipped) };
}

/** The value and pass of a label that has no probability: a prompted model's, or a jury's. */
export function worthOf(question: Question, label: Label): Pick<Answer, 'value' | 'pass'> {
  const pass =
    question.kind === 'noul' ? label === question.goodAnswer : question.passingLabels?.includes(label as string);
  return pass === undefined ? { value: null, pass: null } : { value: Number(pass), pass };
}

/** Removes the noise of binary fractions, by which 1 - 0.9 would miss a threshold of 0.1. */
export function tidy(share: number): number {
  return Math.min(1, Math.max(0, Math.round(share * 1e10) / 1e10));
}

function skip(skipped: SkipReason): Meaning {
  return {
    label: null,
    probability: null,
    value: null,
    pass: null,
    confidence: null,
    reason: SKIP_REASONS[skipped],
    skipped,
  };
}

function noulReader(question: Question): (raw: RawAnswer) => Meaning {
  const { goodAnswer, threshold } = question;
  return ({ noul, verdict }) => {
    if (noul === undefined) {
      const label = verdict === true;
      return {
        label,
        probability: null,
        ...worthOf(question, label),
        confidence: null,
        reason: choiceReason(label ? 'yes' : 'no', null),
      };
    }
    const [yes, no] = [tidy(noul), tidy(1 - noul)];
    const value = goodAnswer ? yes : no;
    const pass = value >= threshold;
    const label = pass === goodAnswer;
    const probability = label ? yes : no;
    return {
      label,
      probability,
      value,
      pass,
      confidence: Math.max(yes, no),
      reason: noulReason(label, probability, value, threshold),
    };
  };
}

function choiceReader(question: Question): (raw: RawAnswer) => Meaning {
  const labels = labelsOf(question);
  const names = toWire(question).options.map(({ name }) => name);
  const labelOf = new Map(names.map((name, at) => [name, labels[at] as string]));
  const passing =
    question.passingLabels && names.filter((name) => question.passingLabels?.includes(labelOf.get(name) as string));
  return ({ choice, verdict, probabilities, confidence = null }) => {
    const name = choice ?? (verdict as string);
    const label = labelOf.get(name) as string;
    const probability = probabilities ? shareOf(probabilities, name) : null;
    const { value, pass } = worthOf(question, label);
    const passingShare = probabilities && passing?.reduce((sum, each) => sum + shareOf(probabilities, each), 0);
    return {
      label,
      probability,
      value: passingShare == null ? value : tidy(passingShare),
      pass,
      confidence,
      reason: choiceReason(label, probability),
    };
  };
}

function scoreReader(question: Question): (raw: RawAnswer) => Meaning {
  const { scores, threshold, notApplicable } = question;
  const labels = labelsOf(question);
  const levels = Array.from({ length: scores.length + Number(notApplicable !== undefined) }, (_, level) =>
    String(level),
  );
  const isEvenScale = !question.hasOwnScores && notApplicable === undefined;
  return ({ score, verdict, probabilities, confidence = null }) => {
    const shares = probabilities ? levels.map((level) => shareOf(probabilities, level)) : undefined;
    const top = shares ? shares.indexOf(Math.max(...shares)) : Math.round(score ?? (verdict as number));
    const probability = shares?.[top] ?? null;
    const label = labels[top];
    if (label === undefined) return { ...skip('not_applicable'), probability, confidence };
    const exact =
      isEvenScale && score != null ? score / (scores.length - 1) : shares ? weightedMean(scores, shares) : scores[top];
    const value = tidy(exact as number);
    return {
      label,
      probability,
      value,
      pass: value >= threshold,
      confidence,
      reason: scoreReason(label, probability, value, threshold),
    };
  };
}

function weightedMean(scores: readonly number[], shares: readonly number[]): number {
  const weight = scores.reduce((sum, _, level) => sum + (shares[level] as number), 0);
  return scores.reduce((sum, score, level) => sum + score * (shares[level] as number), 0) / weight;
}

function shareOf(probabilities: Record<string, number>, name: string): number {
  const share = probabilities[name];
  return typeof share === 'number' ? Math.min(1, share) : 0;
}
