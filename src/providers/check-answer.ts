import { isObject } from '../rows/exact-json.js';
import type { WireQuestion } from '../run/model.js';

const optionNames = new WeakMap<object, Set<string>>();

/** Says what is wrong with an answer to this question, or nothing. Fields that are not known are let through. */
export function faultOf(question: WireQuestion, answer: unknown): string | undefined {
  if (!isObject(answer)) return 'it is missing';
  if (answer.type === 'refusal') return undefined;
  if (answer.type !== question.type) return `its type is ${shown(answer.type)}, not ${question.type}`;
  if ('verdict' in answer && question.chat)
    return isVerdict(question, answer.verdict) ? undefined : 'its verdict is not one of those allowed';
  if (answer.confidence != null && !isWithin(answer.confidence, 1))
    return `confidence is ${shown(answer.confidence)}, not 0 to 1`;
  if (question.type === 'noul')
    return isWithin(answer.noul, 1) ? undefined : `noul is ${shown(answer.noul)}, not 0 to 1`;
  if (question.type === 'choice' && !namesOf(question).has(answer.choice as string)) {
    return `${shown(answer.choice)} is not one of the labels`;
  }
  const top = question.options.length - 1;
  const needsScore = answer.score != null || answer.probabilities == null;
  if (question.type === 'score' && needsScore && !isWithin(answer.score, top))
    return `score is ${shown(answer.score)}, not 0 to ${top}`;
  return answer.probabilities == null ? undefined : distributionFault(question, answer.probabilities);
}

function isVerdict(question: WireQuestion, verdict: unknown): boolean {
  return question.type === 'noul'
    ? typeof verdict === 'boolean'
    : verdict !== null && namesOf(question).has(`${verdict as string}`);
}

function distributionFault(question: WireQuestion, probabilities: unknown): string | undefined {
  if (!isObject(probabilities)) return 'probabilities is not a map';
  const names = namesOf(question);
  let sum = 0;
  for (const name of Object.keys(probabilities)) {
    const share = probabilities[name];
    if (!names.has(name)) return `it has a probability for ${shown(name)}, which was not offered`;
    if (!isWithin(share, 1)) return `the probability of ${shown(name)} is ${shown(share)}, not 0 to 1`;
    sum += share;
  }
  // Services round each probability to two decimals.
  return Math.abs(sum - 1) <= Math.max(0.101, 0.005 * names.size)
    ? undefined
    : `its probabilities sum to ${sum.toFixed(2)}`;
}

function namesOf({ options }: WireQuestion): Set<string> {
  let names = optionNames.get(options);
  if (!names) optionNames.set(options, (names = new Set(options.map(({ name }) => name))));
  return names;
}

function isWithin(value: unknown, most: number): value is number {
  // Single-precision servers overshoot in the seventh digit.
  return typeof value === 'number' && value >= 0 && value <= most + 1e-6;
}

function shown(value: unknown): string {
  return JSON.stringify(value)?.slice(0, 60) ?? 'missing';
}
