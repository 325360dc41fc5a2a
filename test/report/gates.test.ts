import { describe, expect, test } from 'vitest';
import { UsageError } from '../../src/errors.js';
import { parseQuestions } from '../../src/questions/load.js';
import { judgeGates, parseGates } from '../../src/report/gates.js';
import { type Case, choiceFile, noul, reportOf, SPAM, skipped, times } from './records.js';

function judge(gates: string[], cases: Case[], file = SPAM) {
  return judgeGates(parseGates(gates, parseQuestions(file)), reportOf(file, cases));
}
const outcomes = (gates: string[], cases: Case[]) => judge(gates, cases).map(({ passed }) => passed);
const GOOD = times(9, 'yes', noul(0.9));

describe('judging', () => {
  test('gives the figure and the bound', () => {
    expect(judge(['spam.accuracy >= 95%', 'spam.mean>0.5'], [...GOOD, ['no', noul(0.9)]])).toEqual([
      { passed: false, message: 'spam.accuracy>=0.95: it is 0.9' },
      { passed: true, message: 'spam.mean>0.5: it is 0.9' },
    ]);
  });

  test('a figure that is exactly its bound meets it', () => {
    expect(outcomes(['spam.mean>=0.9', 'spam.mean>0.9', 'spam.mean==0.9'], GOOD)).toEqual([true, false, true]);
  });

  test('999 empty replies and one good one do not pass', () => {
    const [result] = judge(['spam.pass_rate>=0.9'], [...times(999, '', skipped('empty')), ['', noul(0.9)]]);
    expect(result?.passed).toBe(false);
    expect(result?.message).toContain("999 rows were skipped (allow with --gate 'spam.skipped<=999')");
  });

  test.each([
    ['failed<=1', ['yes', undefined]],
    ['spam.failed<=1', ['yes', undefined]],
    ['spam.skipped<=1', ['yes', skipped('inconclusive')]],
    ['spam.unknown_gold<=1', ['maybe', noul(0.9)]],
  ] satisfies [string, Case][])('a row that is left out needs %s', (allowance, row) => {
    expect(outcomes(['spam.accuracy>=0.9'], [...GOOD, row])).toEqual([false]);
    expect(outcomes(['spam.accuracy>=0.9', allowance], [...GOOD, row])).toEqual([true, true]);
    expect(outcomes([allowance], [...GOOD, row, row])).toEqual([false]);
  });

  test('a floor under failed rows does not allow them', () => {
    expect(outcomes(['spam.mean>=0.5', 'failed>=0'], [...GOOD, ['yes', undefined]])[0]).toBe(false);
  });

  test('rows that do not apply are no obstacle, unless they are all there is', () => {
    const inapplicable = times(3, '', skipped('not_applicable'));
    expect(outcomes(['spam.pass_rate>=0.9'], [...GOOD, ...inapplicable])).toEqual([true]);
    expect(outcomes(['spam.counts.false<=0'], inapplicable)).toEqual([false]);
  });

  test('no gate passes over no rows', () => {
    expect(outcomes(['failed<=5', 'spam.counts.true<=5', 'spam.ece<=1'], [])).toEqual([false, false, false]);
  });

  test('verdicts from another threshold do not pass', () => {
    const [result] = judge(['spam.pass_rate>=0.9'], GOOD, SPAM.replace('gold:', 'threshold: 0.95, gold:'));
    expect(result).toEqual({ passed: false, message: expect.stringContaining('older than the question file') });
  });
});

test.each([
  ['spam.acuracy>=0.9', 'Did you mean "accuracy"?', SPAM],
  ['span.accuracy>=0.9', 'Did you mean "spam.accuracy"?', SPAM],
  ['spam.accuracy', 'Quote it for the shell', SPAM],
  ['spam.accuracy>=95', 'Did you mean 95%?', SPAM],
  ['spam.accuracy>1', 'out of range', SPAM],
  ['failed<=5%', 'not a share', SPAM],
  ['spam.accuracy>=0.9', 'Add "gold: FIELD"', SPAM.replace(', gold: truth', '')],
  ['spam.baseline.flipped<=1', 'needs report --baseline', SPAM],
  ['topic.pass_rate>=0.9', 'needs passing_labels', choiceFile(['a', 'b'])],
])('refuses %s: %s', (gate, message, file) => {
  const parse = () => parseGates([gate], parseQuestions(file));
  expect(parse).toThrow(UsageError);
  expect(parse).toThrow(message);
});
