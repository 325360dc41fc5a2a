import type { Aggregator, Question } from '../questions/question.js';
import type { Failure, RawAnswer, Result } from '../run/model.js';
import type { Answer, Label, Vote } from './answer.js';
import { type Interpreter, tidy, worthOf } from './interpret.js';

/** What one judge's calls for a question brought. */
export interface Ballot {
  readonly model: string;
  readonly isStandIn: boolean;
  /** One for each repetition. */
  readonly results: readonly Result[];
  /** The same for a pair in the other order. */
  readonly swapped?: readonly Result[] | undefined;
}

/** A judge's vote, with why it is not decisive where it is not. */
export interface Cast {
  readonly vote: Vote;
  readonly why?: Failure | 'refused' | 'undecided' | 'not_applicable' | undefined;
  /** The judge's own answer, where it was asked once. */
  readonly answer?: Answer | undefined;
}

type Stance = Pick<Cast, 'why' | 'answer'> & { readonly label?: Label; readonly value?: number | null };

const MIRRORED: Readonly<Record<string, string>> = { a: 'b', b: 'a', tie: 'tie' };

/** Reduces a judge's calls to its one vote. */
export function castVote(question: Question, interpret: Interpreter, ballot: Ballot): Cast {
  const first = stanceOf(question, ballot.results, interpret);
  const second = ballot.swapped && stanceOf(question, ballot.swapped, (raw) => interpret(mirrored(raw)));
  const flipped = second && !first.why && !second.why ? first.label !== second.label : undefined;
  const { why, label = null, value = null, answer } = second ? bothOrders(first, second) : first;
  const rawOf = ({ answer: raw }: Result): RawAnswer | null => raw ?? null;
  const vote: Vote = {
    model: ballot.model,
    status: why === undefined ? 'decisive' : isFault(why) ? 'failed' : 'abstained',
    label,
    value,
    ...(ballot.isStandIn && { replacement: true }),
    ...(flipped !== undefined && { flipped }),
    ...(typeof why === 'object' && { error: why.message }),
    repetitions: ballot.results.map(rawOf),
    ...(ballot.swapped && { swapped: ballot.swapped.map(rawOf) }),
  };
  return { vote, why, answer };
}

/** A row that is too long for a judge is no fault: asking again would not help. */
export function isFault(why: Cast['why']): why is Failure {
  return typeof why === 'object' && why.action !== 'too_long';
}

/** The most frequent label. A shared top count goes to the first of them in `tieBreak`, or else to none. */
export function modeOf(
  labels: readonly Label[],
  tieBreak: readonly string[],
): { label: Label; count: number; isTie: boolean } | undefined {
  const countOf = (label: Label): number => labels.filter((each) => each === label).length;
  const count = Math.max(...labels.map(countOf));
  const leaders = [...new Set(labels)].filter((label) => countOf(label) === count);
  const preferred = tieBreak.find((text) => leaders.map(String).includes(text));
  const label = leaders.length === 1 ? leaders[0] : leaders.find((leader) => String(leader) === preferred);
  return label === undefined ? undefined : { label, count, isTie: leaders.length > 1 };
}

export function combine(values: readonly number[], aggregator: Aggregator): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  const slices: Partial<Record<Aggregator, number[]>> = {
    min: sorted.slice(0, 1),
    max: sorted.slice(-1),
    median: sorted.slice(Math.floor(middle), Math.ceil(middle) + 1),
  };
  const part = slices[aggregator] ?? sorted;
  return tidy(part.reduce((sum, value) => sum + value, 0) / part.length);
}

/** The level whose score is nearest to a value. */
export function levelNear({ scores, options }: Question, value: number): string {
  const distances = scores.map((score) => tidy(Math.abs(score - value)));
  return options[distances.indexOf(Math.min(...distances))]?.description as string;
}

function stanceOf(question: Question, results: readonly Result[], interpret: Interpreter): Stance {
  const answers = results.flatMap(({ answer }) => (answer && answer.type !== 'refusal' ? [interpret(answer)] : []));
  const decisive = answers.filter(({ skipped }) => !skipped);
  const answer = results.length === 1 ? answers[0] : undefined;
  if (answers.length > 2 * decisive.length) return { why: 'not_applicable', answer };
  if (decisive.length === 0) return { why: results.some((result) => result.answer) ? 'refused' : results[0]?.failure };
  if (answer) return { label: answer.label as Label, value: answer.value, answer };
  if (question.kind === 'score') {
    const value = combine(
      decisive.map((each) => each.value as number),
      question.jury.aggregator,
    );
    return { label: levelNear(question, value), value };
  }
  const label = modeOf(
    decisive.map((each) => each.label as Label),
    question.jury.tieBreak,
  )?.label;
  return label === undefined ? { why: 'undecided' } : { label, value: worthOf(question, label).value };
}

function bothOrders(first: Stance, second: Stance): Stance {
  const why = [first.why, second.why].find(isFault) ?? first.why ?? second.why;
  if (why || first.label !== second.label) return { why: why ?? 'undecided' };
  const [one, other] = [first.answer, second.answer];
  if (!one || !other) return first;
  const mean = (a: number | null, b: number | null): number | null =>
    a === null || b === null ? null : tidy((a + b) / 2);
  const answer = {
    ...one,
    probability: mean(one.probability, other.probability),
    value: mean(one.value, other.value),
    confidence: mean(one.confidence, other.confidence),
  };
  return { label: first.label as Label, value: answer.value, answer };
}

function mirrored(raw: RawAnswer): RawAnswer {
  if (raw.choice === undefined) return { ...raw, verdict: MIRRORED[raw.verdict as string] };
  const shares = raw.probabilities && Object.entries(raw.probabilities).map(([name, share]) => [MIRRORED[name], share]);
  return { ...raw, choice: MIRRORED[raw.choice], probabilities: shares && Object.fromEntries(shares) };
}
