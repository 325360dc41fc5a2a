import { expect, test } from 'vitest';
import { setUp } from '../helpers/setup.js';

const QUESTIONS = `
questions:
  urgent: {kind: noul, instructions: Is this urgent?, gold: urgent_label, good_answer: no, threshold: 0.7}
  topic: {kind: choice, instructions: What is it about?, criteria: [billing, '007', other], passing_labels: [billing], gold: meta.topic}
  tone: {kind: score, instructions: How polite is it?, criteria: [rude, neutral, warm], gold: tone}
  panel: {kind: noul, instructions: Is this urgent?, judges: [judge/one, judge/two], gold: urgent_label}
  better: {kind: pairwise, instructions: Which is better?, a: text, b: reply}
`;
const ROWS = Array.from({ length: 30 }, (_, at) => ({
  text: `message ${at}`,
  reply: `reply ${at}`,
  urgent_label: at % 2 === 0,
  meta: { topic: ['billing', '007', 'other'][at % 3] },
  tone: at % 3,
}));

test('what label writes gives the same figures in every format', async () => {
  const { work } = await setUp(ROWS, QUESTIONS);
  const reportOn = async (file: string, flags = '') => {
    expect((await work.run(`label rows.jsonl -q q.yaml -o ${file}`)).code).toBe(0);
    return JSON.parse((await work.run(`report ${file} -q q.yaml --json ${flags}`.trim())).stdout);
  };
  const whole = await reportOn('a.jsonl', '--review review.xlsx');
  const { urgent, topic, tone, panel, better } = whole.questions;
  expect(whole).toMatchObject({ rows: 30, failed: 0, warnings: [] });
  expect([urgent, topic, tone].map(({ n_gold, brier }) => [n_gold, brier > 0])).toEqual([
    [30, true],
    [30, true],
    [30, true],
  ]);
  expect(panel.judges).toMatchObject([{ n_gold: 30 }, { n_gold: 30 }]);
  expect(better.position_bias).toBeCloseTo(better.skipped / 30);

  for (const file of ['a.csv', 'a.xlsx', 'a.parquet']) {
    const table = await reportOn(file, '--baseline a.jsonl --gold review.xlsx');
    expect(table.baseline).toEqual({ paired: 30, only_old: 0, only_new: 0, rows_differ: 0 });
    expect(table.warnings).toEqual([
      expect.stringContaining('"better_gold"'),
      expect.stringContaining('need the JSONL'),
    ]);
    for (const [key, figures] of Object.entries<any>(table.questions)) {
      const { n, skipped, counts, mean, pass_rate, stale, thresholds } = whole.questions[key];
      expect(figures).toMatchObject({
        n,
        skipped,
        counts,
        mean,
        pass_rate,
        stale,
        thresholds,
        baseline: { flipped: 0 },
      });
      expect(figures.accuracy ?? null).toBe(whole.questions[key].accuracy ?? null);
    }
  }
});
