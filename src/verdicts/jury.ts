import type { Question } from '../questions/question.js';
import type { Failure, Result } from '../run/model.js';
import { plural } from '../text.js';
import type { Answer, Label } from './answer.js';
import { type Interpreter, skippedAnswer, tidy, worthOf } from './interpret.js';
import { choiceReason, comparison } from './reason.js';
import { type Cast, combine, isFault, levelNear, modeOf } from './vote.js';

/** What a question comes to for one row. With a failure, the row goes to the retry-later file. */
export interface Verdict {
  readonly answer?: Answer | undefined;
  readonly failure?: Failure | undefined;
}

/** The verdict of one model that was asked once. */
export function soleVerdict(question: Question, interpret: Interpreter, { answer, failure }: Result): Verdict {
  if (failure) return failure.action === 'too_long' ? { answer: skippedAnswer(question, 'too_long') } : { failure };
  return answer.type === 'refusal' ? { failure: refusal(question) } : { answer: interpret(answer) };
}

export function juryVerdict(question: Question, casts: readonly Cast[], quorum: number): Verdict {
  const votes = casts.map(({ vote }) => vote);
  const decisive = votes.filter(({ status }) => status === 'decisive');
  const count = (why: Cast['why']): number => casts.filter((cast) => cast.why === why).length;
  const skipped = (reason: Answer['skipped'] & string): Answer => ({
    ...skippedAnswer(question, reason),
    votes,
    agreement: null,
  });
  // A judge that said "not applicable", flipped or split has been heard, and would say the same again.
  const heard = decisive.length + count('not_applicable') + count('undecided');

  if (heard < quorum) {
    const fault = casts.map(({ why }) => why).find(isFault) ?? (count('refused') > 0 ? refusal(question) : undefined);
    if (!fault) return { answer: skipped('too_long') };
    const message =
      casts.length === 1
        ? fault.message
        : `${question.key} needs ${plural(quorum, 'vote')} and got ${decisive.length}. ${fault.message}`;
    return { answer: skipped('inconclusive'), failure: { ...fault, message } };
  }
  const [only] = casts;
  if (casts.length === 1 && only?.answer) {
    return {
      answer: { ...(question.pair ? pairAnswer(only.answer) : only.answer), votes, agreement: only.why ? null : 1 },
    };
  }
  if (count('not_applicable') > decisive.length) return { answer: skipped('not_applicable') };
  if (decisive.length < quorum) return { answer: skipped('inconclusive') };

  const tally =
    question.kind === 'score'
      ? numericTally(
          question,
          decisive.map(({ value }) => value as number),
        )
      : labelTally(
          question,
          decisive.map(({ label }) => label as Label),
        );
  return {
    answer: tally
      ? { type: question.kind, ...tally, probability: null, confidence: null, votes }
      : skipped('inconclusive'),
  };
}

type Tally = Pick<Answer, 'label' | 'value' | 'pass' | 'reason' | 'agreement' | 'tie'> & { std?: number };

function numericTally(question: Question, values: readonly number[]): Tally {
  const { threshold, jury } = question;
  const value = combine(values, jury.aggregator);
  const mean = combine(values, 'mean');
  const std = tidy(Math.sqrt(values.reduce((sum, each) => sum + (each - mean) ** 2, 0) / values.length));
  const reason = `By the ${jury.aggregator} of ${plural(values.length, 'vote')}, ${comparison(value, threshold)}.`;
  return { label: levelNear(question, value), value, pass: value >= threshold, reason, agreement: null, std };
}

function labelTally(question: Question, labels: readonly Label[]): Tally | undefined {
  const { aggregator, tieBreak } = question.jury;
  const mode = modeOf(labels, tieBreak);
  if (!mode || (aggregator === 'majority' && mode.count <= labels.length / 2)) return undefined;
  const { label, count, isTie } = mode;
  const named = typeof label === 'boolean' ? (label ? 'yes' : 'no') : `"${label}"`;
  const reason = `The answer is ${named}, by ${count} of ${plural(labels.length, 'vote')}${isTie ? ' and the tie-break' : ''}.`;
  return { label, ...worthOf(question, label), reason, agreement: count / labels.length, tie: isTie };
}

// The raw fields are those of one order only, and are in the votes.
function pairAnswer({ label, probability, value, pass, confidence, reason }: Answer): Answer {
  return {
    type: 'pairwise',
    label,
    probability,
    value,
    pass,
    confidence,
    reason: probability === null ? reason : choiceReason(label as string, probability),
  };
}

function refusal({ key }: Question): Failure {
  return { kind: 'refusal', action: 'fail', message: `The model refused to answer ${key}.` };
}
