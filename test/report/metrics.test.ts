import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseQuestions } from '../../src/questions/load.js';
import { auroc, calibrationError } from '../../src/report/metrics/calibration.js';
import { lowestCutOff } from '../../src/report/metrics/cut-off.js';
import { report } from '../../src/report/report.js';
import {
  type Case,
  choice,
  choiceFile,
  noul,
  recordsOf,
  reportOf,
  SPAM,
  score,
  skipped,
  TONE,
  TONES,
  times,
  vote,
} from './records.js';

const expected = JSON.parse(readFileSync(new URL('expected.json', import.meta.url), 'utf8'));

function near(value: any): any {
  if (typeof value === 'number') return expect.closeTo(value, 6);
  if (Array.isArray(value)) return value.map(near);
  return value && Object.fromEntries(Object.entries(value).map(([name, part]) => [name, near(part)]));
}

function seeded(seed: number): () => number {
  return () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
}

describe('agrees with scikit-learn, SciPy and krippendorff', () => {
  test.each<any>(expected.graded)('$kind, $gold.length rows', ({ kind, gold, hundredths, figures, labels }) => {
    const names: string[] = kind === 'noul' ? ['true', 'false'] : labels.map((_: unknown, at: number) => `label ${at}`);
    const cases = hundredths.map((row: number[], at: number): Case => {
      const shares = row.map((part) => part / 100);
      const top = Math.max(...shares);
      const probabilities = Object.fromEntries(shares.map((share, label) => [names[label], share]));
      const asChoice = choice(names[shares.indexOf(top)]!, top, { probabilities });
      return [names[gold[at]], kind === 'noul' ? noul(shares[0]!) : kind === 'score' ? score(names, shares) : asChoice];
    });
    const file = kind === 'noul' ? SPAM : choiceFile(names).replace('choice', kind);
    const [found] = Object.values(reportOf(file, cases).questions);
    expect(found).toMatchObject(near(figures));
    expect(Object.values(found!.labels!).map(({ precision, recall, f1 }) => [precision, recall, f1])).toEqual(
      near(labels),
    );
  });

  test.each<any>(expected.panels)('$scale alpha, $votes.0.length judges', ({ scale, votes, alpha }) => {
    const cases = votes.map((row: (number | null)[]): Case => {
      const cast = row.map((at, judge) => vote(`judge ${judge}`, at === null ? null : TONES[at]!));
      return ['', skipped('inconclusive', { votes: cast })];
    });
    const [found] = Object.values(reportOf(scale === 'interval' ? TONE : choiceFile(TONES), cases).questions);
    expect(found?.alpha).toBeCloseTo(alpha, 9);
  });

  test.each<any>(expected.paired)('paired tests, $before.length rows', async ({ before, after, p_values }) => {
    const run = (values: number[]) =>
      recordsOf(
        'spam',
        values.map((value): Case => ['', noul(value / 100)]),
      );
    const { questions } = await report(run(after), { questions: parseQuestions(SPAM), baseline: run(before) });
    expect(questions.spam!.baseline!.mean.p_value! / p_values.mean).toBeCloseTo(1, 4);
    expect(questions.spam!.baseline!.pass_rate.p_value! / p_values.pass_rate).toBeCloseTo(1, 4);
  });
});

test('many distinct probabilities leave the thresholds exact, and ECE and AUROC within 0.0001', () => {
  const random = seeded(3);
  const answers = Array.from({ length: 30_000 }, () => {
    const probability = 1 - random() ** 4 / 2;
    return { probability, n: 1, right: Number(random() < probability - 0.05) };
  });
  const cases = answers.map(({ probability, right }): Case => [right, noul(probability)]);
  const { spam } = reportOf(SPAM, cases).questions;
  expect(Math.abs(spam!.ece! - calibrationError(answers)!)).toBeLessThan(1e-4);
  expect(Math.abs(spam!.auroc! - auroc(answers)!)).toBeLessThan(1e-4);
  for (const { threshold, n } of spam!.thresholds) {
    expect(n).toBe(answers.filter(({ probability }) => probability >= threshold).length);
  }
});

test('every row is counted once, whatever became of it', () => {
  const answer = fc.oneof(
    fc.double({ min: 0, max: 1, noNaN: true }).map((yes) => noul(yes)),
    fc.constantFrom(undefined, skipped('empty'), skipped('not_applicable')),
  );
  const rows = fc.array(fc.tuple(fc.oneof(fc.constantFrom('yes', 'no'), fc.jsonValue()), answer));
  const property = fc.property(rows, (cases) => {
    const result = reportOf(SPAM, cases);
    const { n, skipped, not_applicable, failed, n_gold, unknown_gold } = result.questions.spam!;
    expect(n + skipped + not_applicable + failed).toBe(cases.length);
    expect(n_gold! + unknown_gold!).toBeLessThanOrEqual(n);
    // NaN and the infinities would not come back.
    expect(JSON.parse(JSON.stringify(result))).toEqual(result);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

describe('the cut-off for a target accuracy', () => {
  test('is the lowest that the bound allows', () => {
    const graded = [
      { probability: 0.7, n: 100, right: 60 },
      { probability: 0.91, n: 1000, right: 995 },
    ];
    expect(lowestCutOff(graded, 0.98)).toMatchObject({ status: 'reached', threshold: 0.75, n: 1000, errors: 5 });
  });

  test('needs as many faultless rows as it says', () => {
    const faultless = (n: number) => lowestCutOff([{ probability: 1, n, right: n }], 0.98);
    expect(faultless(296)).toMatchObject({
      target: 0.98,
      status: 'too_little_data',
      threshold: null,
      rows_needed: 297,
    });
    expect(faultless(297).status).toBe('reached');
  });

  test('tells a poor model from little data', () => {
    expect(lowestCutOff([{ probability: 1, n: 1000, right: 900 }], 0.98).status).toBe('out_of_reach');
  });

  test('is claimed in under 5% of samples from a model that just misses the target', () => {
    const random = seeded(11);
    const sample = () =>
      Array.from({ length: 400 }, () => ({ probability: random(), n: 1, right: Number(random() < 0.899) }));
    const claims = Array.from({ length: 200 }, () => lowestCutOff(sample(), 0.9)).filter(
      ({ status }) => status === 'reached',
    );
    expect(claims.length).toBeLessThan(10);
  });
});

describe('the best threshold', () => {
  test('parts the answers where 0.5 does not', () => {
    const { spam } = reportOf(SPAM, [...times(20, 'yes', noul(0.3)), ...times(20, 'no', noul(0.1))]).questions;
    expect(spam?.best_threshold).toEqual({ threshold: 0.3, f1: 1 });
  });

  test('is scored on rows that did not choose it', () => {
    const cases: Case[] = [...times(4, 'yes', noul(0.9)), ['yes', noul(0.2)], ...times(20, 'no', noul(0.1))];
    expect(reportOf(SPAM, cases).questions.spam?.best_threshold).toEqual({ threshold: 0.2, f1: expect.closeTo(8 / 9) });
  });
});

test('a jury has agreement over split rows too, each judge against gold, and no calibration', () => {
  const votes = (...labels: (boolean | null)[]) => labels.map((label, at) => vote(`judge ${at}`, label));
  const { spam } = reportOf(SPAM, [
    ['yes', noul(1, { probability: null, votes: votes(true, true) })],
    ['yes', skipped('inconclusive', { votes: votes(true, false) })],
    ['no', noul(1, { probability: null, votes: votes(true, null) })],
  ]).questions;
  expect(spam).toMatchObject({
    n: 2,
    skipped: 1,
    agreement: 0.75,
    accuracy: 0.5,
    ece: null,
    brier: null,
    thresholds: [],
  });
  expect(spam?.judges).toMatchObject([
    { model: 'judge 0', decisive: 3, failed: 0, accuracy: expect.closeTo(2 / 3) },
    { model: 'judge 1', decisive: 2, failed: 1, accuracy: 0.5 },
  ]);
});

test('a pair has win rates without its ties, and position bias', () => {
  const cast = (label: string | null, first: string, second: string) => [
    vote('jev', label, {
      status: label ? 'decisive' : 'abstained',
      flipped: label === null,
      repetitions: [{ type: 'choice', choice: first }],
      swapped: [{ type: 'choice', choice: second }],
    }),
  ];
  const { better } = reportOf('questions: {better: {kind: pairwise, instructions: Which?, a: old, b: new}}', [
    ...times(3, '', choice('b', 0.9, { votes: cast('b', 'b', 'a') })),
    ['', choice('a', 0.9, { votes: cast('a', 'a', 'b') })],
    ['', choice('tie', 0.9, { votes: cast('tie', 'tie', 'tie') })],
    ['', skipped('inconclusive', { votes: cast(null, 'a', 'a') })],
  ]).questions;
  expect(better).toMatchObject(
    near({
      win_rate: { a: 0.25, b: 0.75 },
      win_rate_interval: { b: { low: 0.19412045 } },
      position_bias: 1 / 6,
      first_shown_rate: 0.6,
    }),
  );
});

test('long inputs count unless they are excluded', () => {
  const cases: Case[] = [
    ['yes', noul(0.9)],
    ['yes', noul(0.1, { long_input: true })],
  ];
  expect(reportOf(SPAM, cases).questions.spam).toMatchObject({
    pass_rate: 0.5,
    accuracy: 0.5,
    long_input: 1,
    without_long: { pass_rate: 1 },
  });
  expect(reportOf(SPAM, cases, { excludeLong: true }).questions.spam).toMatchObject({
    pass_rate: 1,
    accuracy: 1,
    with_long: { pass_rate: 0.5 },
  });
});
