import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Answer, parseQuestions, type Question, type RawAnswer } from '../../src/index.js';
import { interpreterOf } from '../../src/verdicts/interpret.js';

function interpret(keys: string, raw: RawAnswer): Answer {
  return interpreterOf(
    parseQuestions(`questions:\n  q: {kind: ${raw.type}, instructions: Is it?, ${keys}}`).questions[0] as Question,
  )(raw);
}
const levels = (...shares: number[]): RawAnswer => ({
  type: 'score',
  score: shares.reduce((sum, share, level) => sum + share * level, 0),
  probabilities: Object.fromEntries(shares.entries()),
});
const OWN = 'criteria: [{description: never, score: 0}, {description: always, score: 1}], not_applicable: Unasked';

test.each<[string, RawAnswer, object]>([
  [
    'good_answer: no',
    { type: 'noul', noul: 0.99 },
    { label: true, probability: 0.99, value: 0.01, confidence: 0.99, pass: false },
  ],
  ['good_answer: no, threshold: 0.1', { type: 'noul', noul: 0.9 }, { label: false, value: 0.1, pass: true }],
  [
    'threshold: 0.8',
    { type: 'noul', noul: 0.7 },
    { label: false, probability: 0.3, value: 0.7, confidence: 0.7, pass: false },
  ],
  [
    '',
    { type: 'noul', noul: 0.4996 },
    { reason: 'The answer is no, with probability 0.5004; the value 0.4996 is under the threshold 0.5.' },
  ],
  [
    'criteria: [a, b, c], passing_labels: [b, c]',
    { type: 'choice', choice: 'a', probabilities: { a: 0.4, b: 0.3, c: 0.3 }, confidence: 0.1 },
    { label: 'a', probability: 0.4, value: 0.6, pass: false, confidence: 0.1 },
  ],
  [
    'criteria: [a, b]',
    { type: 'choice', choice: 'b', probabilities: { a: 0.5, b: 0.49 } },
    { label: 'b', probability: 0.49, value: null, pass: null },
  ],
  [
    'criteria: [constructor, b]',
    { type: 'choice', choice: 'constructor' },
    { label: 'constructor', probability: null },
  ],
  ['criteria: [a, b, c]', levels(0.5, 0.1, 0.4), { label: 'a', probability: 0.5, value: 0.45, pass: false }],
  [OWN, levels(0.06, 0.54, 0.4), { label: 'always', value: 0.9, pass: true }],
  [OWN, levels(0.33, 0.33, 0.33), { label: 'never', value: 0.5 }],
  [OWN, levels(0.1, 0.2, 0.7), { skipped: 'not_applicable', label: null, value: null, pass: null }],
  [
    OWN,
    { type: 'score', verdict: 2, explanation: 'Nobody asked.' },
    { skipped: 'not_applicable', reason: 'Nobody asked.' },
  ],
])('{%s} reads %j', (keys, raw, meaning) => {
  expect(interpret(keys, raw)).toMatchObject({ ...raw, ...meaning });
});

test('the value in a reason always shows on its true side of the threshold', () => {
  const nearby = fc.tuple(fc.integer({ min: 1, max: 999 }), fc.double({ min: -0.01, max: 0.01, noNaN: true }));
  const property = fc.property(nearby, ([thousandths, offset]) => {
    const threshold = thousandths / 1000;
    const { reason, pass } = interpret(`threshold: ${threshold}`, {
      type: 'noul',
      noul: Math.min(1, Math.max(0, threshold + offset)),
    });
    expect(Number(/value ([\d.]+)/.exec(reason)?.[1]) >= threshold).toBe(pass);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
