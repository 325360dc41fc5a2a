import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseQuestions } from '../../src/questions/load.js';
import { report } from '../../src/report/report.js';
import { type Case, noul, recordsOf, SPAM, times } from './records.js';

const questions = parseQuestions(SPAM);
const compare = (before: Case[], after: Case[], gates: string[] = []) =>
  report(recordsOf('spam', after), { questions, baseline: recordsOf('spam', before), gates });

test('names the rows that flipped, and gates on the change', async () => {
  const result = await compare(
    [...times(9, 'yes', noul(0.9)), ['yes', undefined]],
    [...times(8, 'yes', noul(0.1)), ...times(2, 'yes', noul(0.9))],
    ['spam.baseline.accuracy.change>=-0.01', 'spam.baseline.flipped<=8'],
  );
  const { baseline } = result.questions.spam!;
  expect(baseline).toMatchObject({
    n: 9,
    gained: 1,
    lost: 0,
    flipped: 8,
    flips: [{ from: 'true', to: 'false', n: 8 }],
  });
  expect(baseline?.accuracy).toEqual({
    before: 1,
    after: expect.closeTo(1 / 9),
    change: expect.closeTo(-8 / 9),
    p_value: expect.closeTo(2 / 2 ** 8, 6),
  });
  expect(baseline?.flipped_rows[3]).toEqual({ index: 3, from: 'true', to: 'false', gold: 'true', text: 'row 3' });
  expect(result.gates?.map(({ passed }) => passed)).toEqual([false, true]);
});

test('rows whose text changed are paired by index', async () => {
  const result = await compare([['', noul(0.9), 'old reply']], [['', noul(0.1), 'new reply']]);
  expect(result.baseline).toEqual({ paired: 1, only_old: 0, only_new: 0, rows_differ: 1 });
  expect(result.questions.spam?.baseline?.flipped_rows).toMatchObject([{ index: 0, text: 'new reply' }]);
});

test('corrected gold does not make a row another, and scores both runs', async () => {
  const result = await compare([['no', noul(0.9)]], [['yes', noul(0.9)]]);
  expect(result.baseline?.rows_differ).toBe(0);
  expect(result.questions.spam?.baseline?.accuracy).toMatchObject({ before: 1, after: 1 });
});

test('sorting, repeating and adding rows flips nothing', async () => {
  const caseOf = (id: number): Case => ['', noul(id % 2), `text ${id}`];
  const runs = fc
    .tuple(fc.array(fc.nat(12), { maxLength: 40, size: 'max' }), fc.array(fc.integer({ min: 20, max: 30 })))
    .chain(([old, added]) =>
      fc.tuple(fc.constant(old), fc.shuffledSubarray([...old, ...added], { minLength: old.length + added.length })),
    );
  const property = fc.asyncProperty(runs, async ([before, after]) => {
    const result = await compare(before.map(caseOf), after.map(caseOf));
    expect(result.baseline).toEqual({
      paired: before.length,
      only_old: 0,
      only_new: after.length - before.length,
      rows_differ: 0,
    });
    expect(result.questions.spam?.baseline?.flipped).toBe(0);
    expect(result.warnings.some((warning) => warning.includes('only in this run'))).toBe(after.length > before.length);
  });
  await fc.assert(property, { seed: 2, numRuns: 60 });
});
