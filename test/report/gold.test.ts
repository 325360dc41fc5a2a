import { expect, test } from 'vitest';
import { goldReader } from '../../src/questions/gold.js';
import { parseQuestions } from '../../src/questions/load.js';
import { Row } from '../../src/rows/row.js';
import { type Case, choiceFile, noul, reportOf, SPAM, score, TONE, TONES, times } from './records.js';

const level = (at: number) =>
  score(
    TONES,
    TONES.map((_, each) => Number(each === at)),
  );

test.each([
  [SPAM, ['Yes', ' TRUE', '1', 1, true, 'y', '1.0'], 0],
  [SPAM, ['NO ', 'False', 0, false], 1],
  [SPAM, ['', '  ', null, undefined], undefined],
  [SPAM.replace('gold:', 'gold_map: {spam: yes, ham: no}, gold:'), ['Spam ', 'yes'], 0],
  [choiceFile(['bug', 'card_arrival']), ['card_arrival', 'Card Arrival', ' CARD_ARRIVAL'], 1],
  [choiceFile(['us', 'US']), ['US'], 1],
  [choiceFile(['us', 'US']), ['Us'], { unknown: 'Us' }],
  [choiceFile(['no', 'yes']), [true, 'TRUE'], 1],
  [TONE, ['Warm', 2, '2', '2.0'], 2],
  [TONE, ['1.5'], { unknown: '1.5' }],
  [TONE.replace('rude, flat, warm', '1, 2, 3'), [1, '1', '1.0'], 0],
])('in %s, %j is %j', (file, values, position) => {
  const read = goldReader(parseQuestions(file).questions[0]!);
  expect([...values, ...values].map((truth) => read(Row.of({ truth })))).toEqual(
    [...values, ...values].map(() => position),
  );
});

test('gold that fits no label is counted and shown, and empty gold is left out', () => {
  const { questions, warnings } = reportOf(SPAM, [['yes', noul(0.9)], ['', noul(0.9)], ...times(2, 'spam', noul(0.9))]);
  expect(questions.spam).toMatchObject({
    n: 4,
    n_gold: 1,
    accuracy: 1,
    unknown_gold_values: [{ value: 'spam', n: 2 }],
  });
  expect(warnings).toEqual([expect.stringMatching(/2 rows went unscored: "spam" \(2\).*gold_map/)]);
});

test('a gold field that no row has is named', () => {
  expect(reportOf(SPAM, [[undefined, noul(0.9)]]).warnings).toEqual([expect.stringContaining('gold field "truth"')]);
});

test('levels counted from 1 are not scored, and the gold_map that is offered mends them', () => {
  const cases = [0, 1, 2].map((at): Case => [at + 1, level(at)]);
  const { questions, warnings } = reportOf(TONE, cases);
  expect(questions.tone).toMatchObject({ n_gold: 0, accuracy: null, ece: null });
  const [map] = /gold_map: .*/.exec(warnings[0]!)!;
  const mended = reportOf(TONE.replace('gold:', `${map}, gold:`), cases);
  expect([mended.questions.tone?.accuracy, mended.warnings]).toEqual([1, []]);
});

test('levels that only seem counted from 1 are scored, with a warning', () => {
  const shifted = reportOf(TONE, [...times(5, 1, level(0)), ...times(5, 2, level(1))]);
  expect([shifted.questions.tone?.accuracy, shifted.warnings]).toEqual([
    0,
    [expect.stringContaining('may count levels from 1')],
  ]);
  expect(reportOf(TONE, [...times(5, 1, level(1)), ...times(5, 2, level(2))]).warnings).toEqual([]);
});
