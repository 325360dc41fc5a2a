import fc from 'fast-check';
import { expect, test } from 'vitest';
import { piecesOf } from '../../src/local/tokens.js';
import { calibrate, calibrated } from '../../src/local/trained/calibrate.js';
import { dot, softmax } from '../../src/local/vectors.js';
import { toDegree, toStatement } from '../../src/local/zero-shot/grammar.js';
import { wordingOf } from '../../src/local/zero-shot/statements.js';
import { parseQuestions } from '../../src/questions/load.js';
import { toWire } from '../../src/questions/wire.js';

const SEEDED = { seed: 1, numRuns: 300 };
const noPause = async (): Promise<void> => {};

test('pieces fit the window, overlap, and leave out no token', () => {
  const sizes = [fc.nat(3000), fc.integer({ min: 64, max: 512 }), fc.nat(32)] as const;
  const property = fc.property(...sizes, (length, room, overlap) => {
    const ids = Array.from({ length }, (_, at) => at);
    const pieces = piecesOf(ids, room, overlap);
    expect(new Set(pieces.flat()).size).toBe(length);
    for (const [at, piece] of pieces.entries()) {
      expect(piece.length).toBeLessThanOrEqual(room);
      if (at > 0) expect(piece.filter((id) => id <= pieces[at - 1]!.at(-1)!).length).toBeGreaterThanOrEqual(overlap);
    }
  });
  fc.assert(property, SEEDED);
});

test('dot is the sum of products at any length', () => {
  const small = fc.integer({ min: -99, max: 99 });
  const property = fc.property(fc.array(fc.tuple(small, small)), (pairs) => {
    const side = (at: 0 | 1): Float32Array => Float32Array.from(pairs, (pair) => pair[at]);
    expect(dot(side(0), side(1))).toBe(pairs.reduce((sum, [a, b]) => sum + a * b, 0));
  });
  fc.assert(property, SEEDED);
});

test.each([0.5, 2, 6])('calibration finds the scale %d that gave the labels', async (scale) => {
  const draws = fc.sample(fc.array(fc.noBias(fc.nat(9999)), { minLength: 4, maxLength: 4 }), {
    seed: 1,
    numRuns: 4000,
  });
  const trials = draws.map(([chance = 0, ...rest]) => {
    const logits = rest.map((value) => value / 5000 - 1);
    let left = chance / 10_000;
    return { logits, label: softmax(logits.map((logit) => logit * scale)).findIndex((share) => (left -= share) < 0) };
  });
  expect((await calibrate(trials, noPause)).scale / scale).toBeCloseTo(1, 0.6);
});

test('a few right trials do not give certainty', async () => {
  const trials = [0, 1, 0, 1].map((label) => ({ label, logits: label ? [-1, 1] : [1, -1] }));
  const [probability] = calibrated([1, -1], await calibrate(trials, noPause));
  expect(probability).toBeGreaterThan(0.8);
  expect(probability).toBeLessThan(0.995);
});

test.each([
  ['Is this text message spam?', 'this text message is spam.'],
  ['Does the customer ask for a refund? Ignore greetings.', 'the customer asks for a refund.'],
  ['Does `reply` apologize?', '`reply` apologizes.'],
  ['Does this mention a price?', 'this mentions a price.'],
  ["Was the customer's problem resolved?", "the customer's problem was resolved."],
  ['Decide whether the order arrived.', 'the order arrived.'],
  ['The order arrived.', 'The order arrived.'],
])('"%s" is tested as "%s"', (question, statement) => {
  expect(toStatement(question)).toBe(statement);
});

test('a bare degree takes its quality from the question', () => {
  expect(toDegree('How urgent is it?', 'high')).toBe('it is very urgent.');
  expect(toDegree('How urgent is it?', 'on fire')).toBeUndefined();
});

test('a placeholder becomes words, and other text in backticks stays', () => {
  const { questions } = parseQuestions(
    'questions: {q: {kind: noul, instructions: "Does {{ sql_query }} use `DROP`?"}}',
  );
  const statementFor = (isOneText: boolean): string => wordingOf(toWire(questions[0]!), isOneText).statement;
  expect([statementFor(true), statementFor(false)]).toEqual(['This text uses `DROP`.', 'The sql query uses `DROP`.']);
});
